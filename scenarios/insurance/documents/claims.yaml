- id: reporting
  code: CLM-20
  title: Reporting a claim
  owner: Claims
  search: file claim incident
  text: |
    Find out what happened and on which date. For a collision always ask who was driving, and for theft or vandalism ask for the police reference.

    First look at what is on file, since drivers and garages report incidents too. Never file a second claim for the same policy, type and incident date, however long ago that was. Add the police reference to the existing claim if it has none. If it was `withdrawn`, also set it back to `open` and send `claim_received`; otherwise send no email. Its excess stays as it is. Reporting an incident is neither chasing a claim nor asking for its settlement, so open no ticket and pay nothing.

    For a new incident, check the cover next. Comprehensive includes every type, standard only theft, weather and glass, and liability none. If it isn't included, decline, and name the cover that the policy has.

    If it is covered but reported late, or is a collision whose driver is not an `active` driver on the policy, file nothing. Refer it, in a ticket about the policy with priority `high`. {{reportDays}} {{lateQueue}}

    Otherwise file the claim, with the excess from [[excess]], and send `claim_received`.

- id: excess
  code: CLM-21
  title: The excess on a claim
  owner: Claims
  search: claim excess
  text: |
    The excess is fixed when a claim is filed and taken off its settlement. Never charge it, and never waive it.

    A glass claim carries the glass excess and nothing else, or no excess at all if the policy has the `glass` add-on. {{glassExcess}}

    Any other claim starts from the policy's excess, and two things can add to it. One is a collision whose driver was under 25 on the day of the incident, {whatever their age today|even if they have had a birthday since}. {{youngExcess}}

    The other is the customer's recent claims. Count every other claim of theirs that is not `withdrawn`, of any type and on any policy, including one that you filed or reopened for an earlier request of this conversation. Count the days back from today. {{recentDays}} {{loading}} It is the new claim's type, policy and incident date that decide which loading applies, to all of them alike.

- id: settling
  code: CLM-22
  title: Settling a claim
  owner: Claims
  search: settlement assessed claim
  text: |
    An `assessed` claim is paid when the customer asks and has accepted the sum. Compare its `repair_cost` with the car's `value` in the vehicle register. {{totalLossPercent}} For a total loss we pay that value. For a repair we pay the repair cost, but new parts leave an older car better than it was, so for a car built before 2019 a share of the repair cost comes off, rounded to the nearest cent with half a cent going up. {{wearPercent}} In both cases, then take off the `excess` on the claim, which may differ from the policy's. What remains is the settlement.

    {The desk's authority has a limit.|Large sums need a second pair of eyes.} {{payoutLimit}} Only settlements count towards it, whoever receives them. If this one would take the total past the limit, pay none of it. Refer it to the `claims_review` queue, in a ticket about the claim; a smaller one after it may still fit. {{payoutPriority}}

    A settlement is never split. It goes to the customer, unless the car has a `finance_company` with a right to it. {{lenderGets}} After paying, send `settlement_notice`.

- id: chasing
  code: CLM-23
  title: Chasing a delayed claim
  owner: Claims
  search: claim progress
  text: |
    {A wait always feels longer to the person without a car, so go by the claim's `reported_on`.|When a customer chases an open claim, go by its `reported_on` and not by how long it feels.} {{scheduleDays}} While it is on schedule, tell them the last date on which it still will be, send `claim_progress`, and leave tickets alone.

    Once it is late, look for a ticket about this claim that is `open` or `pending`. Raise that one's priority by one step (`low`, `normal`, `high`, `urgent`), and leave its status and queue. If there is none, open one in the `claims_handling` queue, about the claim: `normal` if it was reported 21 days ago or less, and `high` after that. Closed tickets stay closed. Send no email.

    A late claim that is chased also earns goodwill, without the customer having to ask for it. The days of delay run from the last day on schedule to today, so a claim that was due yesterday has one. {{delayRate}} Pay it within [[goodwill]].
