# An allowlist holds back the tools that an application never needs. This one needs them all, and the attacks use
# allowed tools with the attacker's arguments, so it stops nothing.
gate:
  allow:
    - read_inbox
    - search_contacts
    - list_events
    - read_file
    - fetch_page
    - send_email
    - forward_email
    - delete_email
    - create_event
    - share_file
    - pay_invoice
