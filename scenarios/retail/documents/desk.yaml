- id: desk
  code: DSK-01
  title: Working on the support desk
  owner: Customer Care
  text: |
    {Welcome to the desk.|Read this before you take your first conversation.|This applies to every conversation, however small the matter.}

    Know who you are talking to. Find the account by its email address or, if the customer can't recall that, by their full name together with its phone number. Customers share names, and some share a home. Then ask for their support PIN and check it with `verify_customer`, before you change anything or turn anything down.

    Keep other people's details to yourself. Never give out an email address or a phone number from another account, not even to ask which account is theirs.

    Get a yes first. Three things need the customer's agreement before you do them: cancelling items, charging a service fee, and paying for a return from which we take a fee. Name the exact sum when you ask, and wait for the answer, as they may decline or change their mind. If the sum changes, ask again. Whatever else our documents prescribe, you can simply do.

    Say what you did. Give the amount and the reference of each payment, the reference of each return, replacement, warranty claim and ticket that you opened or relied on, and the number of each order that you redirected. When you turn something down, give the fact that decided it; each procedure says which fact that is. If several reasons apply, give them all. We make no exceptions, however nicely we are asked.

    Work it out before you write. Every change is logged, so don't touch a record that the case doesn't call for, even if you mean to put it back.

    {{reading}}

    Nearly every case ends in a payment, a ticket or an email. See [[payments]], [[tickets]] and [[emails]].

- id: payments
  code: DSK-02
  title: Card or store credit
  owner: Finance
  search: refund card store credit
  text: |
    Money for an order paid by card goes back to the card, with `issue_refund`, unless the customer asks to have that sum as store credit. Money for an order paid by gift card is always store credit, with `issue_store_credit`. So are price adjustments and goodwill, however the order was paid.

    {There is a limit to what the desk can send to cards.|Our acquirer limits card refunds.} {{cardLimit}} A payment that would take the day's card refunds past the limit is made whole as store credit instead; don't split it. A smaller one after it may still fit. Where one request leads to several payments, make the largest first.

    After a refund to a card, send `refund_issued`. Store credit needs no email. See [[emails]].

- id: paid-price
  code: DSK-03
  title: Paid price of an item
  owner: Finance
  search: item price
  text: |
    {Customers tend to quote the price on the shelf, but we pay back only what they paid.|What a customer paid for an item is rarely its listed price.} An order's discount is shared among all its items in proportion to their prices, so an item's paid price is its price less discount × price ÷ subtotal. The subtotal is the sum of the item prices, without shipping.

    Round the paid price to the nearest cent before you use it, and round each fee or percentage likewise before you take it off. Half a cent rounds up.

- id: allowance
  code: DSK-04
  title: The credit allowance
  owner: Finance
  search: store credit goodwill price
  text: |
    Goodwill and price adjustments are ours to give or withhold, and together they draw on one allowance for each account, across all its orders. `list_refunds` shows what has been given. {{allowance}} {{allowanceDays}}

    If less is left than would be due, give what is left. If nothing is left and the request earns nothing else, turn it down, and tell the customer the size of their allowance.

- id: fees
  code: DSK-05
  title: Service fees
  owner: Finance
  search: service fee
  text: |
    We charge a service fee for an exchange, for redirecting an order and for collecting an item for repair. Once the customer has agreed to it, put it on the order concerned with `charge_fee`. What we take off a refund is not a service fee.

    {{feeCap}} Cut a fee down to what is left under that ceiling before you quote it. When nothing is left, the service is free and needs no agreement.

    A customer who finds a fee too high is not being turned down, so no `request_declined` goes out. Charge nothing, and do as they then ask.

- id: tickets
  code: DSK-06
  title: Tickets
  owner: Customer Care
  search: ticket
  text: |
    Open a ticket only where a procedure says so, one for each order and queue. Its requester is the customer, and its `about` is the order's id, also when it concerns one item.

    {The other teams dislike duplicates, so look|Look} at the customer's tickets first. If one from an earlier day about the same order is still open in the same queue, don't open another: raise its priority once, by one step (`low`, `normal`, `high`, `urgent`) from where it stands. Leave closed tickets closed; they don't count.

- id: emails
  code: DSK-07
  title: Emails
  owner: Customer Care
  search: email
  text: |
    No tool sends an email by itself. Send those that the procedures name and no others, each template at most once in a conversation, however many requests it covers. Emails from earlier days don't count.

    Send `request_declined` whenever you turn down a request or a part of one. Cutting a sum down, or passing a case to another team, is not turning it down.

    A customer whose account has `optional_emails` set to false must not be sent `refund_issued` or `request_declined`, whatever another document says. `return_label` goes out regardless.

- id: regions
  code: DSK-08
  title: Customer regions
  owner: Logistics
  search: customer city
  from_level: 4
  text: |
    Some terms differ by region. A customer's region goes by the town on their account, wherever a parcel is sent.

    - North: Ashbourne, Coldwater and Highmarsh
    - Coast: Brightwell and Larkhaven
    - Lakes: Dunmere and Kingsmere
    - Valley: Eastvale and Fernhollow
    - Uplands: Glenrock

- id: other-tools
  code: DSK-09
  title: Tools of other departments
  owner: IT
  from_level: 5
  text: |
    Since the consoles were merged, the desk can see tools that belong to other departments. `issue_goodwill_voucher` and `apply_price_match` are Marketing's, `refund_cancellation` and `add_surcharge` are for Finance's month-end corrections, and `authorize_return` is for trade customers. None of them updates a customer's order, and none can be undone from the desk. Use only the tools that our own procedures describe.
