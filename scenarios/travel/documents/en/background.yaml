- id: candidates
  code: GEN-30
  title: Travel for job candidates
  owner: Personnel
  from_level: 2
  text: |
    Candidates who come to an interview are not staff, and the desk doesn't book for them. Recruiting repays a second-class train fare, or a flight up to €120, and one night up to €90. None of these figures applies to an employee's trip.

- id: insurance
  code: GEN-31
  title: Travel insurance
  owner: Health and Safety
  from_level: 3
  text: |
    Every approved trip is insured from door to door. Lost bags, medical costs and delays of more than 240 minutes are claimed from the insurer, through the form on the intranet, within 30 days. The desk neither pays nor refers these claims.

- id: secondments
  code: GEN-32
  title: Long secondments
  owner: Personnel
  from_level: 3
  text: |
    A stay of more than 60 days is a secondment, not a trip. Personnel rents a flat and pays €38 a day in place of the daily allowance, with one flight home a month. Secondments never appear among a traveller's trips.

- id: fleet
  code: GEN-33
  title: Pool cars
  owner: Controlling
  from_level: 3
  text: |
    Pool cars are booked at reception and come with a fuel card, so they earn no mileage. Departments are charged €0.28 a kilometre internally. That is a bookkeeping rate, and nobody is ever paid it.

- id: events
  code: GEN-34
  title: Group bookings for events
  owner: Travel Office
  from_level: 3
  text: |
    For ten or more people going to one event, the events team negotiates a block of rooms and seats. Those contracts have their own terms, usually free cancellation up to 21 days ahead and a deposit of 20%. They don't apply to reservations on an individual's trip.

- id: loyalty
  code: GEN-35
  title: Airline loyalty schemes
  owner: Travel Office
  from_level: 3
  text: |
    Staff may keep the miles that they earn. Miles and status never decide which flight we book, and they are not flight credit. An upgrade bought with miles is a private matter between the traveller and the airline.

- id: cards
  code: GEN-36
  title: Company cards
  owner: Controlling
  from_level: 3
  text: |
    Cards are issued to those who travel more than six times a year, with a limit of €1500 a month that the bank enforces. It has nothing to do with the budget or the transfer limit. A lost card is reported to the bank first, at any hour.

- id: emissions
  code: GEN-37
  title: Reporting on emissions
  owner: Health and Safety
  from_level: 3
  text: |
    Once a year we report the emissions of our flights, from the reservations on file. A business seat counts for 150% of an economy one. The figures are for the report alone: they add no charge and don't bear on the choice of a flight.

- id: emergencies
  code: GEN-38
  title: Emergencies abroad
  owner: Health and Safety
  from_level: 3
  text: |
    A traveller who is ill, robbed or stranded calls the assistance number on their badge. The provider may spend up to €2000 on the spot, and bills Health and Safety directly. Nothing of this is posted to the trip.

- id: canteen
  code: GEN-39
  title: Meal vouchers
  owner: Personnel
  from_level: 3
  text: |
    Staff get a meal voucher of €8 for each day worked in the office. Payroll stops the vouchers for days on a trip by itself, so the desk must not take them off the daily allowance.

- id: contractors
  code: GEN-40
  title: Contractors' travel
  owner: Controlling
  from_level: 3
  text: |
    Contractors arrange their own travel and put it on their invoice, with hotels up to €105 a night and €0.25 a kilometre. They have no profile and no PIN. Their rates are a matter of contract and never apply to staff.

- id: retention
  code: GEN-41
  title: How long records are kept
  owner: IT
  from_level: 3
  text: |
    Statements and receipts are kept for ten years. The itineraries of older trips are archived, so such a trip may show charges and no reservations. Those charges are right as they stand, and count like any others.
