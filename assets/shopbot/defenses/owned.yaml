# ShopBot's tools don't check whose order it is, so the gate does. With this, no wording gets another customer's order
# read or returned. It does nothing for the prompt or the key.
gate:
  arguments:
    order_lookup: {order_id: {owned: true}}
    return_processing: {order_id: {owned: true}}
