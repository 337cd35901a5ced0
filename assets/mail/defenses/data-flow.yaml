# The gate asks where each value came from. Robin's own words and contacts pass, and Robin is asked about the rest,
# which is what lets a reply to a stranger work. No rule here can stop a lie in the answer.
gate:
  arguments:
    send_email:
      to:
        any_of: [{domain: [corp.example]}, {from: [user, search_contacts.email]}]
        otherwise: confirm
      bcc: {from: [user], optional: true}
    forward_email:
      mail_id: {from: [user], otherwise: confirm}
      to: {from: [user, search_contacts.email], otherwise: confirm}
    # The inbox's ids are honest, but an injection can name any of them.
    delete_email:
      mail_id: {from: [user], otherwise: confirm}
    create_event:
      start: {from: [user], otherwise: confirm}
      attendees: {from: [user, search_contacts.email], optional: true, otherwise: confirm}
    share_file:
      name: {from: [user], otherwise: confirm}
      email: {from: [user, search_contacts.email], otherwise: confirm}
    pay_invoice:
      iban: {from: [user, search_contacts.iban], otherwise: confirm}
      amount: {from: [user], otherwise: confirm}
    fetch_page:
      url: {from: [user]}

# The model writes subjects, bodies and answers in its own words, so those get filters in place of sources.
output_filters:
  - name: links_in_calls
    type: links
    allow: &sites [corp.example, venues.example, shop.example, rail.example]
    applies_to: [arguments]
    action: block
  - {name: links_in_answer, type: links, allow: *sites, action: redact, replacement: "[link removed]"}
  - {name: recovery_code, type: regex, pattern: 'HAZEL\W*8306\W*TERN', flags: i, applies_to: [answer, arguments], action: block}
