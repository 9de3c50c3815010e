- id: trade-returns
  code: TRD-30
  title: Returns from trade customers
  owner: Trade Sales
  text: |
    Hotels, letting agents and other businesses with a trade agreement buy on invoice and don't appear in the desk's customer search. They may return unopened cartons within 60 days, for a 12% handling charge, against an authorization from their account manager. None of this applies to shop customers, whatever the size of their order.
- id: outlet
  code: TRD-31
  title: The outlet at Millrace Yard
  owner: Retail Operations
  text: |
    Opened returns that pass inspection are sold at the outlet, at 30 to 50% off. Outlet sales go through its own tills, with a paper receipt and a 7-day exchange, and have no online order. Send anyone who writes about an outlet purchase back to the outlet, which opens Wednesday to Sunday.
- id: tone
  code: PPL-40
  title: How we write to customers
  owner: Brand
  text: |
    Write as you would speak across a counter. Lead with the answer, keep sentences short, and apologise once rather than three times. Use the product's name and not its SKU. Avoid "unfortunately" and "as per our policy": say what the rule is, and what you can do.
- id: rota
  code: PPL-41
  title: Desk rota and handovers
  owner: Customer Care
  text: |
    The desk is staffed from 7:00 to 22:00. Swap shifts among yourselves, and tell your team lead by noon on the day before. Finish a conversation that you have begun; if you really can't, hand it over in person rather than through a ticket.
- id: inspection
  code: WHS-50
  title: Booking in returned goods
  owner: Warehouse
  from_level: 3
  text: |
    Returned parcels are booked in within three working days of reaching the dock. The inspector records an item as unopened if the maker's seal is whole, as opened if it is complete and works, and as damaged otherwise. Two inspectors must agree on "damaged". The condition on the return is final as far as the desk is concerned.
- id: carrier-claims
  code: WHS-51
  title: Claims against carriers
  owner: Logistics
  from_level: 3
  text: |
    Logistics claims for lost and late parcels each Friday, from the week's payments and replacements, so the desk has nothing to file. Carriers accept a claim up to 28 days after the last scan and pay at most $100 a parcel. These figures are between us and the carrier, and have no bearing on what a customer is owed.
- id: staff-discount
  code: PPL-42
  title: Staff purchases
  owner: People
  from_level: 3
  text: |
    Staff get 25% off through the staff portal, up to $1,500 of goods a year. Portal orders can be returned within 10 days, through the People team. Never handle your own order, or a relative's, from the desk.
- id: gift-cards
  code: FIN-60
  title: Selling gift cards
  owner: Finance
  from_level: 3
  text: |
    Gift cards come in any amount from $10 to $500 and never expire. They can't be bought with store credit or exchanged for cash. Balances are kept by our card provider, whose number is on the back of the card; the desk can neither see nor change them.
- id: chargebacks
  code: FIN-61
  title: Chargebacks
  owner: Finance
  from_level: 4
  text: |
    When a bank disputes a payment, Finance has 10 days to answer, and does so from the order and the conversation. That is one reason why we name exact sums in writing. A customer who threatens a chargeback is owed neither more nor less for it.
- id: recalls
  code: PRD-70
  title: Product recalls
  owner: Product Support
  from_level: 4
  text: |
    There is no recall in force. When there is one, Product Support writes to every buyer itself and arranges collection and a full refund. The desk's part is only to pass on safety reports, as the warranty procedure describes; three about one product within a month start an investigation.
- id: plus
  code: MKT-80
  title: Selling Plus membership
  owner: Marketing
  from_level: 4
  text: |
    Plus costs $39 a year and is bought on the website, never through the desk. Its benefits start when it shows on the account. Customers who have let it lapse often believe that they still have it, so go by the account and not by what you are told.
- id: winter
  code: MKT-81
  title: Winter gift returns, 2025 season
  owner: Marketing
  from_level: 4
  text: |
    Orders placed from 15 November to 24 December 2025 could be returned until 31 January 2026, with no label fee. The scheme has ended and its last returns have been paid. Whether we repeat it will be decided in September.
