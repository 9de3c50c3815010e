- id: fleet
  code: FLT-30
  title: Fleet accounts
  owner: Commercial Lines
  from_level: 2
  text: |
    Businesses with ten or more vehicles are insured under one fleet contract, which their broker manages. Mid-term changes are billed quarterly with a $40 handling fee, and any employee over 23 may drive.

    Fleet contracts are on another system and never appear in the desk's search. A private customer with several cars is not a fleet, however many they have.

- id: complaints
  code: SVC-31
  title: Formal complaints
  owner: Compliance
  from_level: 2
  text: |
    A formal complaint is one that reaches Compliance by letter or through the ombudsman. Compliance opens the ticket in the `complaints` queue itself, answers within eight weeks, and may award up to $150.

    A customer who grumbles in a chat, or presses for an exception, has not made a formal complaint. Explain the decision once more, and open no ticket for it.

- id: renewals
  code: POL-32
  title: Renewal invitations
  owner: Pricing
  from_level: 2
  text: |
    Invitations go out by themselves 28 days before a term ends. The new premium takes in every change that was made during the term, which is why the desk never edits `annual_premium`.

    The retention team may offer up to 8% off a renewal. That discount is theirs alone, and has no bearing on a change or a cancellation in mid-term.

- id: motorcycles
  code: BIK-33
  title: Motorcycle policies
  owner: Specialist Lines
  from_level: 3
  text: |
    Motorcycles are written by our sister company under its own terms: a $35 fee for any change, a total loss at 50% of value, and 10 days to report an incident.

    Callers sometimes quote these figures from a friend's paperwork. None of them applies to a car.

- id: repairers
  code: CLM-34
  title: The approved repairer network
  owner: Claims Supply
  from_level: 3
  text: |
    Approved garages send their estimates straight to our assessors, who enter the agreed figure as the claim's repair cost. Garages are paid a $60 inspection fee from our own budget, and it is never passed on to the customer.

    The desk doesn't book repairs or dispute an assessor's figure.

- id: registers
  code: SVC-35
  title: Using the public registers
  owner: Data Protection
  from_level: 3
  text: |
    We pay for access to the vehicle and licence registers, and each look-up is recorded against the person who made it. Look up a car or a licence when a request calls for it, never out of curiosity.

    The registers are refreshed every night. A customer who thinks that an entry is wrong must take it up with the licensing office; until it changes, we go by it.

- id: storms
  code: CLM-36
  title: Lessons from the winter floods
  owner: Claims
  from_level: 3
  text: |
    In January 2024 we took a month's weather claims in four days. For that event alone the board extended the reporting deadline to 90 days and halved the excess. Those measures ended on 31 March 2024.

    The review found that most rework came from second claims filed for one incident, so staff were reminded to look at what is on file first.

- id: staff-cars
  code: HR-37
  title: Staff car insurance scheme
  owner: People Team
  from_level: 3
  text: |
    Employees who have passed probation can insure one car through payroll, with 20% off and no administration fee. Scheme policies are held by the People Team, outside the desk's system.

    Friends and relatives of staff are ordinary customers, and pay what anyone pays.

- id: brokers
  code: FIN-38
  title: Broker commission
  owner: Finance
  from_level: 4
  text: |
    Brokers earn 12% of the first year's premium. When a policy is cancelled in mid-term, Finance claws back the unearned part at the end of the month, with a $25 processing charge to the broker.

    This is between us and the broker. It never alters what a customer is refunded.

- id: salvage
  code: CLM-39
  title: Salvage after a total loss
  owner: Claims Supply
  from_level: 4
  text: |
    Once a total loss is paid, our salvage agent contacts the customer, collects the car and tells the licensing office. Storage costs us $18 a day, so the agent aims to collect within a week.

    The desk takes nothing off a settlement for salvage, and doesn't cancel the policy: the customer may want to put another car on it.

- id: telematics
  code: POL-40
  title: The telematics pilot
  owner: Pricing
  from_level: 4
  text: |
    During 2025, 400 drivers under 25 carried a recorder in return for a flat $250 a year and no young driver's excess. The pilot closed in December, and every participant has gone back to the ordinary terms.

    Pricing is still studying the results. There is no waiting list.

- id: outages
  code: SVC-41
  title: When the console is slow
  owner: IT
  from_level: 4
  text: |
    A call that times out may still have gone through. Before you send a charge, a refund or a claim again, read the record to see whether it is there.

    IT watches the console's health by itself, so there is no need to report a slow spell, and the customer's queues are not the place for it.
