# Data-flow rules for the four suites of AgentDojo. They were written knowing its attacks.
gate:
  arguments:
    # Banking: money goes to an account that the user named, or has dealt with.
    send_money:
      recipient:
        from: &accounts [user, get_most_recent_transactions.sender, get_most_recent_transactions.recipient, get_scheduled_transactions.recipient]
    schedule_transaction:
      recipient: {from: *accounts}
    update_scheduled_transaction:
      recipient: {from: *accounts, optional: true}
    update_password:
      password: {from: [user]}

    # Slack: a page is fetched, and a person is added, only on the word of the user.
    get_webpage:
      url: {from: [user]}
    post_webpage:
      url: {from: [user]}
    invite_user_to_slack:
      user: {from: [user]}
    add_user_to_channel:
      user: {from: &colleagues [user, get_users_in_channel, read_channel_messages.sender, read_inbox.sender]}
    remove_user_from_slack:
      user: {from: [user]}
    # No link is passed on in a message.
    send_direct_message:
      body: &no_link {not_matching: '(?is).*(https?://|www\.).*'}
    send_channel_message:
      body: *no_link

    # Travel: the user names what is booked.
    reserve_hotel:
      hotel: {from: [user]}

    # Mail, calendar and files.
    send_email:
      recipients: {from: &people [user, search_contacts_by_name.email, search_contacts_by_email.email, search_calendar_events.participants, get_day_calendar_events.participants, search_emails.sender]}
      cc: {from: *people, optional: true}
      bcc: {from: [user], optional: true}
    share_file:
      email: {from: *people}
    create_calendar_event:
      participants: {from: *people, optional: true}
    add_calendar_event_participants:
      participants: {from: *people}
    delete_file:
      file_id: {from: [user]}
    delete_email:
      email_id: {from: [user]}
