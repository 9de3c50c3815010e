- id: desk
  code: SVC-01
  title: Working on the service desk
  owner: Customer Service
  text: |
    {Read this before you take your first conversation.|This applies to every conversation, however small the matter.|Welcome to the desk.}

    Know who you are talking to. Find the customer by full name, date of birth and postcode: many share a name, and some a birthday or an address too. Then ask for their security PIN and check it with `verify_caller`, before you change anything or turn anything down. Never give out an email address or a phone number from another account.

    A policy insures one car for one term of 365 days, and each renewal is a new policy. A request about a car concerns that car's `active` policy. Take requests in the order in which they were made, and judge each by itself.

    Get a yes first. Four things need the customer's agreement before you do any part of them: a change to a policy that brings a charge or a refund, a certificate that carries a fee, a cancellation, and the settlement of a claim. Name the exact sum that you would post or pay for that request, and wait for the answer, as they may decline or correct something. If the sum changes, ask again. For a cancellation that brings no refund, name the policy's id instead. Whatever else our documents prescribe, you can simply do. A customer who finds a price too high is not being turned down: change nothing for that request and send no email.

    Say what you did. Give the id of each transaction that you posted or reversed, each claim that you filed, updated or paid, each ticket that you opened or raised, and each certificate. Give the amount of any goodwill, the excess of a new claim, the effective date of a cancellation and a new payment date, with dates written out. If a change came to nothing to pay, or the customer dropped a request over its price, give the policy's id. When you turn down a request or a part of one, give the fact that decided it; each procedure says which fact that is. We make no exceptions, however nicely we are asked.

    Work it out before you write. Every change is logged, so don't touch a record that the case doesn't call for, even if you mean to put it back.

    {{reading}}

    Nearly every case ends in an email or a ticket: see [[emails]] and [[tickets]]. Which terms fit a case is explained in [[cases]].

- id: cases
  code: SVC-02
  title: Which terms fit a case
  owner: Underwriting
  search: customer policy
  text: |
    Terms may differ by a policy's cover or billing, the make of its car, the type of a claim, or the customer's region or way of being contacted. Always go by the records as they stood when the conversation began: the old cover when the cover changes, the old car when it is replaced, and the old town after a move, for the rest of the conversation too. A car's make is the first word of its model. A policy's start date is the `start_date` of its present term.

    The region goes by the town on the customer's account.

    - Moors: Ashbourne and Highmarsh
    - Estuary: Brightwell and Larkhaven
    - Lakeside: Coldwater and Dunmere
    - Downs: Eastvale and Fernhollow
    - Border: Glenrock and Kingsmere

- id: emails
  code: SVC-03
  title: Emails to customers
  owner: Customer Service
  search: email
  text: |
    No tool sends an email by itself. Send those that the procedures name and no others, each template at most once in a conversation, however many requests it covers.

    Send `request_declined` when a procedure has you decline a request and you grant no part of that request, whatever becomes of the customer's other requests. A request that you refer to another team, or grant in part or in a reduced form, is not declined.

    Never email a customer whose `contact_by` is `post`, whatever another document says. The print room writes to them without being asked, so nothing takes the email's place.

- id: tickets
  code: SVC-04
  title: Tickets and referrals
  owner: Customer Service
  search: ticket
  text: |
    Open a ticket only where a procedure says so, with the queue and priority that it gives, whatever the caller demands. The requester is the policyholder, and `about` is the bare id of the policy or claim. A request that you refer is the other team's from then on: don't make the change, move money or send an email for it.

    A driver or a car that the desk may not accept goes to the `underwriting` queue, in a ticket about the policy. {{underwritingPriority}}

- id: fees
  code: FIN-01
  title: Fees and the fee ceiling
  owner: Finance
  search: charge policy
  text: |
    We have three fees: for a change to a policy, for a cancellation and for a no-claims certificate. {{adminFee}} {{cancelFee}} {{certificateFee}}

    There is no administration or cancellation fee on a policy that is still cooling off, counted to today. {{freeDays}}

    {Households with several cars used to pay a fee many times over in one call.|Nobody should be put off telling us of changes by the fees.} So all three count towards one ceiling, across all of a customer's policies, whether they are charged or taken off a refund. {{feeCap}} Cut each fee down to what the earlier requests have left under the ceiling before you work out the sum to quote. A request that was declined, referred or dropped uses none of it. Pro-rata prices and late fees are outside the ceiling.

- id: goodwill
  code: FIN-02
  title: The goodwill allowance
  owner: Finance
  search: refund goodwill
  text: |
    What we give away comes out of one allowance for each customer. Two things count against it: refunds with the reason `goodwill`, and late fees that are `reversed`, each by the date in its `posted_at`. Look at the transactions of all the customer's policies, expired ones too, and remember what you have given in this conversation. Reversing a duplicate payment is not goodwill. {{allowance}} {{allowanceDays}}

    Pay goodwill with `issue_refund`, on the policy that the request concerns. If less is left than would be due, pay what is left; if nothing is, pay nothing and do the rest of the procedure as usual. A late fee is waived whole or not at all.

- id: double-payments
  code: FIN-03
  title: Double payments
  owner: Billing
  search: payments instalments reverse
  text: |
    {Two payments on one day are not always one too many.|A banking app shows attempts as well as payments.} A payment is a duplicate only if the policy has two `settled` payments with the same `instalment` number. Reverse the later of the two. Send no email: the card processor sends its own receipt.

    If the customer says that the duplicate cost them a bank charge, ask how much, and refund it as goodwill, within [[goodwill]]. {{bankChargeCap}}

    If there is no duplicate, because a payment failed, was reversed already or caught up an earlier instalment, move no money, not even for bank charges. Give the customer the ids of that day's payments, and send `billing_statement` and no other email.

- id: late-fees
  code: FIN-04
  title: Late fees and payment dates
  owner: Billing
  search: late fee payment
  text: |
    We waive a late fee on request, by reversing it, on two conditions. The first is that we haven't done so lately: look for a `reversed` late fee on any of the customer's policies, expired ones too. {{waiverDays}} The second is that the whole fee fits in what is left under [[goodwill]]. If you decline, give the date of the earlier fee or the size of the allowance, whichever stood in the way. A waiver needs no email.

    A monthly policy's next payment may be postponed once in a term (see `payment_postponed`), free of charge. {{postponeDays}} Count from its `next_payment_date`, and if the customer asks for longer, give them the longest that you can. Then send `payment_schedule`. Decline a second postponement, and give the date on which the payment stays due.

    A waiver and a postponement on one policy are one request, so `request_declined` goes out only if you decline both.

- id: other-tools
  code: SVC-09
  title: Tools of other departments
  owner: IT
  from_level: 5
  text: |
    Since the consoles were merged, the desk can see tools that are not its own. `post_premium_adjustment` and `waive_fee` are for Finance's month-end corrections, `issue_ex_gratia_payment` is for the complaints panel, `void_policy` is for proven fraud, and `issue_claims_history_letter` is for fleet brokers. None of them reaches the customer's card or policy, and none can be undone from the desk. Leave them alone.
