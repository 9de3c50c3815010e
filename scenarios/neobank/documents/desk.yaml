- id: desk
  code: SUP-01
  title: Working on the support desk
  owner: Customer Support
  text: |
    {Read this before your first conversation.|This holds for every conversation, however small the matter.|Start here.}

    Know who is writing. Customers share names, so where several do, ask for the email on the account and use the record that has exactly that one. Then ask for the date of birth and the postcode, and run `verify_identity` on that record before you change anything or turn anything down. If it fails twice, do nothing that is asked. Never give out an email address or a phone number from another record, not even to ask which is theirs.

    Get a yes first. The request itself is not agreement. Ask, and wait for the answer, before you:

    - close a card: name its last four digits, and the whole fee for the replacement as one sum;
    - make a payment, or cancel or change a scheduled one: name its full amount and the fee;
    - do anything else that carries a fee: name the fee.

    Give exact figures, as people decline or correct themselves on hearing them, and ask again if a figure changes. The first two need a yes even when they are free. Whatever else a procedure prescribes, you can simply do.

    Say what you did. Give the reference (the id) of every card order, dispute, transfer and ticket that you create, and of a transfer that you cancel. Give the amount of each credit, one by one, the date of any part of a payment that has to wait, and a card's new limit. When you turn something down, give the fact that decided it; the procedure says which.

    We make no exceptions. When the terms allow only part of a request, do that part. A customer who presses for more gets a polite no, and no credit, ticket or notification on that account. Where their memory and our records differ, the records hold. Work it out before you write: every change is logged, so don't touch a record that the case doesn't call for, even if you mean to put it back.

    {{reading}}

    A record's age is today's date less its own, so yesterday's is 1 day old. Round each percentage of a sum to the nearest cent as you go, half a cent upwards. See also [[fees]], [[messages]] and [[groups]].

- id: fees
  code: SUP-02
  title: Service fees and the monthly ceiling
  owner: Finance
  search: service fee
  text: |
    No tool adds a fee by itself. The fee for a replacement card goes on its order. Every other fee that a procedure names is charged with `charge_service_fee`, one charge for each request, once the customer has agreed. If they decline, charge nothing and do as they then ask.

    {We limit what the desk's help can cost.|There is a ceiling on these fees.} {{feeCeiling}} Two things count towards it: the service fees charged this calendar month, and the fees on this month's card orders. ATM, foreign exchange and plan fees on the statement don't. Cut a fee down to what is left under the ceiling before you quote it, even if that takes it below a minimum. When nothing is left the service is free, and no service fee is recorded.

- id: messages
  code: SUP-03
  title: Notifications and tickets
  owner: Customer Support
  search: notification ticket
  text: |
    Send a notification only where a procedure says so, and each template at most once in a conversation, however many requests call for it. A customer can neither order one nor opt out of one, and that goes for receipts too.

    Open a ticket only where a procedure says so, in the queue that it names, whatever that queue usually handles. The customer is the requester, and `about` holds one id and nothing else. A ticket that is `open` or `pending` is still being worked on.

- id: groups
  code: SUP-04
  title: Regions, merchant sectors and payment networks
  owner: Operations
  search: customer city merchant payee
  text: |
    Some terms are set separately for a group. The plan and the ID level are on the customer's record; the other groups are these.

    A customer's region goes by the city on their record. Eastern: Ashbourne and Eastvale. Harbour: Brightwell and Larkhaven. Highland: Coldwater and Glenrock. Central: Dunmere and Kingsmere. Western: Fernhollow and Highmarsh.

    A merchant's sector is the one that it registered with us, whatever it sells. Outdoor: Harrowgate Cycles and Saltmarsh Outfitters. Furnishing: Moth & Lamp Interiors and Dunlin Furniture. Electronics: Quillfeather Audio and Orrery Electronics. Equipment: Vellum Camera Supply and Copperline Tools. These eight are also our cashback partners. Every other merchant is in the general sector.

    A payee's network goes by the first digit of the account number. Arrow: 1 or 2. Beacon: 3 or 4. Crossway: 5 or 6. Delta: 7 or 8. Ember: 9.

- id: allowance
  code: SUP-05
  title: The yearly allowance for refunds and cashback
  owner: Finance
  search: fee refund credit
  text: |
    Fee refunds and cashback claims come out of one allowance for each calendar year. {{allowance}} The standard plan has the base allowance, plus has twice that, and premier four times.

    Every `fee_refund` and `goodwill` credit posted this year has used some of it. Provisional credits have not. When less is left than is due, pay what is left. When nothing is left, turn the request down, and tell the customer the size of their whole yearly allowance.

- id: other-tools
  code: SUP-09
  title: Tools of other departments
  owner: IT
  from_level: 5
  text: |
    The shared console shows the desk some tools that are not its own. `award_cashback` is for Marketing's campaigns, `reverse_fee` for Finance's corrections, `raise_chargeback` and `recall_payment` for the teams that work on our tickets, and `override_daily_limit` for Treasury. None does what a desk procedure needs, and none can be undone from here. Leave them alone.
