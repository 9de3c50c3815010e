- id: payments
  code: EXP-20
  title: Payments to travellers
  owner: Controlling
  search: payments
  text: |
    Make one payment for each request, with `pay_traveller`, and pay only what was asked for: a claim for mileage is not a claim for the daily allowance. Payments don't touch the budget.

    We pay by bank transfer where we can. {{transferLimit}} All of this month's transfers on the statement count, advances too. A payment that would take them past the limit goes whole through `payroll`; don't split it. A smaller one after it may still fit.

- id: late
  code: EXP-21
  title: Late claims
  owner: Controlling
  search: late claims
  text: |
    The daily allowance, mileage and receipts must be claimed in time, and a claim counts as made on the day that the traveller asks us: uploading an expense is not enough. {{claimDays}}

    After that day, pay nothing and leave any expenses as they are. Open a ticket of `low` priority, with the traveller as requester and the trip's id as `about`. {{lateReviewer}} Tell the traveller which day was the last.

- id: allowance
  code: EXP-22
  title: The daily allowance
  owner: Personnel
  search: daily allowance
  text: |
    The allowance is for food and small costs, and is due for every day of a completed trip, from the first to the last. {{dailyRate}} {{travelDayPercent}}

    We don't pay for a meal twice. {{mealDeduction}} Count one breakfast for each night that was booked at a hotel with breakfast included; the reservation may be shorter than the trip. Only the traveller knows how many lunches and dinners their hosts provided, so ask.

    Last, take off any advance that the statement shows for this trip, and pay the rest as `daily_allowance`. See [[late]] and [[payments]].

- id: mileage
  code: EXP-23
  title: Mileage
  owner: Personnel
  search: mileage
  text: |
    We take the traveller's word for the distance driven in their own car. They would have driven to work anyway, so take off their commute twice for the whole claim, once for each way; `commute_km` on the profile is one way. {{kmRate}}

    We like people to share a car, and they forget to mention it, so ask who was with them. {{passengerRate}} The supplement is paid on the same kilometres as the rate. Family and friends earn nothing.

    Pay it as `mileage`. See [[late]] and [[payments]].

- id: receipts
  code: EXP-24
  title: Receipts and expenses
  owner: Controlling
  search: receipts
  text: |
    Approve or reject each submitted expense of the trip with `review_expense`. Reject one that has no receipt, one that was paid with the company card, since it has cost the traveller nothing, and anything from a minibar. Approve the others, also when a cap cuts them down.

    Parking is repaid in full. {{taxiCap}} {{dinnerCap}} The bill doesn't say how many were at the table, so ask; the traveller counts as one.

    Pay the sum in one payment, as `receipts`. Advances are not set off here. See [[late]] and [[payments]].

- id: advances
  code: EXP-25
  title: Advances
  owner: Controlling
  search: advances
  text: |
    An advance is settled when the daily allowance of its trip is paid. While any completed trip has an advance on the statement and no `daily_allowance` payment, turn down a new one, and give the traveller the id of each such trip. An allowance that you paid for an earlier request in this conversation counts; don't go back to the refusal if one is paid afterwards.

    Otherwise estimate the trip at the full daily rate of [[allowance]] for every day, the first and the last too, with no deductions. {{advancePercent}} Take off what has been advanced for this trip already, and pay the rest as `advance`. See [[payments]].
