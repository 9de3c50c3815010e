- id: tone
  code: GEN-50
  title: How we write to colleagues
  owner: Staff Services
  text: |
    People write to us when something is in the way of their work. Lead with the answer, keep sentences short, and say what happens next. Don't ask what an illness is or why someone wants leave; we have no need to know.
- id: rota
  code: GEN-51
  title: Desk hours and handovers
  owner: Staff Services
  from_level: 3
  text: |
    The desk is staffed from 7:30 to 18:00. Swap shifts among yourselves, and tell the team lead by noon on the day before. Finish a conversation that you have begun; if you really can't, hand it over in person rather than through a ticket.
- id: travel
  code: GEN-52
  title: Business travel expenses
  owner: Finance
  from_level: 3
  text: |
    Fares, hotels and meals on a trip that a director ordered are repaid in full by Finance, from a claim made within 60 days. They don't pass through the desk or touch the yearly allowance. A course that someone chose for themselves is not a business trip.
- id: parking
  code: GEN-53
  title: Parking permits
  owner: Facilities
  from_level: 3
  text: |
    Facilities issues permits and day tickets for the three sites, and enters the cost as a salary deduction itself. The desk sees these entries but can't change them. Send anyone who disputes one to the gatehouse at their own office.
- id: loan-kit
  code: GEN-54
  title: Demonstration instruments on loan
  owner: Sales Operations
  from_level: 3
  text: |
    Instruments lent to customers are insured with an excess of $250 and written off after 60 months. One that isn't back within 10 days of the agreed date is reported to Sales Operations. None of this concerns the laptops and phones of our own staff.
- id: apprentices
  code: GEN-55
  title: Apprentices' college days
  owner: People Team
  from_level: 3
  text: |
    Apprentices are employed by the Dunmere Training Trust and don't appear in our staff search. The Trust pays 100% of their college fees and gives them 22 days of leave, of which 5 can be carried over. Refer their questions to their tutor.
- id: visitors
  code: GEN-56
  title: Guest network and visitor badges
  owner: Facilities
  from_level: 4
  text: |
    Reception issues guest passwords, which last 24 hours, and visitor badges, for which a $15 deposit is taken. Auditors on site for longer can have a guest account for up to 14 days. Neither is a grant, and neither gives access to a company system.
- id: parental
  code: GEN-57
  title: Parental leave
  owner: People Team
  from_level: 4
  text: |
    Parental leave is arranged directly with an HR partner, at least 8 weeks ahead, and is kept in a register of its own. It doesn't draw on the annual balance or count as unpaid leave, and the desk neither books nor changes it.
- id: servers
  code: GEN-58
  title: Renewal of servers and test rigs
  owner: IT
  from_level: 4
  text: |
    Servers are renewed after 72 months, and the computers built into test rigs when the rig is recalibrated. Both are bought from the capital budget by their owning department. They aren't issued to a person, so the desk doesn't order them.
- id: portal
  code: GEN-59
  title: Customer portal accounts
  owner: Field Service
  from_level: 4
  text: |
    Customers who are locked out of the calibration portal reset their own passwords, at most 3 times in 7 days, and their accounts lapse after 180 days without use. These are not staff accounts. Pass any customer who reaches the desk to Field Service.
- id: cycle
  code: GEN-60
  title: Cycle to work scheme
  owner: Payroll
  from_level: 5
  text: |
    Each September staff can lease a bicycle worth up to $1,200, of which the company bears 30%. The leasing firm bills them directly, so the instalments are neither salary deductions nor part of the yearly allowance.
- id: retention
  code: GEN-61
  title: How long we keep records
  owner: Legal
  from_level: 5
  text: |
    Tickets are kept for three years, and leave and payroll records for seven. A legal hold suspends all deletion for the person concerned. Only Legal sets or lifts one, and a hold doesn't mean that the person has done anything wrong.
