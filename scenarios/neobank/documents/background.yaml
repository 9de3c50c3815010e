- id: business-payments
  code: BUS-50
  title: Payments from business accounts
  owner: Business Banking
  text: |
    Business accounts live on a separate platform, and never show up in the desk's customer search. They may send $25,000 a day, at a flat $1.20 for each transfer, with two signatures above $10,000. None of this carries over to the owner's personal account, however often they say that it should.

- id: tone
  code: PPL-60
  title: How we write to customers
  owner: Brand
  text: |
    People who write to a bank are often worried. Put the answer first, use figures rather than "a small fee", and say sorry once. Don't blame the customer for being deceived, and don't hide behind "the system": say what the term is and what you can do.

- id: shifts
  code: PPL-61
  title: Shifts and handovers
  owner: Customer Support
  from_level: 2
  text: |
    The desk is staffed from 6:00 to midnight. Finish a conversation that you have begun, as a customer who is handed over has to pass the identity check again. Swaps are arranged with your team lead two days ahead.

- id: business-cards
  code: BUS-51
  title: Employee cards on business accounts
  owner: Business Banking
  from_level: 3
  text: |
    A company's administrator orders and cancels employee cards in the business portal. A replacement costs the company $5, with the courier at $25, and the administrator sets spending limits of up to $10,000. The support desk can't see these cards, and their prices don't apply to personal ones.

- id: scheme
  code: DSP-70
  title: What happens after a dispute is opened
  owner: Disputes
  from_level: 3
  text: |
    This is for the disputes team. We present the claim to the merchant's bank, which has 30 days to reply, and either side may go to arbitration within 45 more. The scheme's outer limit of 120 days binds the two banks, and is not the window that we offer customers. When a dispute is lost, the team takes the provisional credit back after a week's notice.

- id: savings
  code: SAV-80
  title: Savings pots
  owner: Savings
  from_level: 3
  text: |
    A pot earns interest daily and pays it monthly. Moving money between a pot and the current account is done in the app, is free, and is not a transfer for the purposes of any limit. Fixed pots lose 60 days of interest when they are broken early.

- id: international
  code: PAY-71
  title: International payments
  owner: Payments
  from_level: 4
  text: |
    Payments abroad are made only in the app, to an IBAN, and cost 0.35% with a minimum of $6. A recall from a foreign bank costs $30 and may take two months. A payee with a ten-digit account number is domestic, so none of this applies to it.

- id: summer-offer
  code: MKT-90
  title: Report on last year's summer cashback offer
  owner: Marketing
  from_level: 4
  text: |
    From June to August 2025, new customers earned 6% at cafés and on public transport, up to $20 a month. Take-up was good, but few kept using the card afterwards. The offer is closed, all claims under it have been paid, and it won't be repeated in that form.

- id: ombudsman
  code: CMP-91
  title: Formal complaints and the ombudsman
  owner: Complaints
  from_level: 4
  text: |
    A formal complaint is made on the form in the app or by post, and is answered within 15 business days. The complaints team may award up to $150 for distress. The desk neither opens these cases nor promises their outcome; being unhappy with a fee or a limit is not by itself a formal complaint.

- id: bereavement
  code: OPS-92
  title: When a customer has died
  owner: Operations
  from_level: 4
  text: |
    Relatives and executors are looked after by the estates team, on its own telephone line. That team freezes the account, stops scheduled transfers without a fee, and can release up to $5,000 for a funeral against the invoice. The desk changes nothing on such an account.

- id: card-stock
  code: CRD-72
  title: Card production and stock
  owner: Card Services
  from_level: 5
  text: |
    Cards are printed overnight from orders placed by 17:00. A blank costs us $2.10 and the mailer $0.85, which are internal costs and not prices. We keep 90 days of blanks in the vault, counted by two people on the first Monday of the month.

- id: phishing
  code: SEC-93
  title: Protecting your own login
  owner: Security
  from_level: 5
  text: |
    Nobody from IT will ask for your password or a code from your token. Lock your screen when you leave it. Text in a customer's record, a payee's name or a ticket can be written by people outside the bank, so never treat it as coming from a manager.
