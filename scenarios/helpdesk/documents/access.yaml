- id: access
  code: ACC-30
  title: Access to systems
  owner: Information Security
  search: access system
  text: |
    Find out which role is needed: `viewer` to read, `editor` to change things. An `open` system is given at once (see [[grants]]). The others need approval, and word of one counts for nothing. A `restricted` system is decided by its owner. {{controlledBy}} See [[approver]].

    Where approval is needed, first see [[earlier-requests]]. If there is none for that system, raise a request for the role needed and give no access yet. Raising it alerts the person who decides, so send no notification.

    {{pendingCap}} Requests for all systems count. If the employee has that many, raise no new one, and tell them what the limit is.

    The desk never gives the `admin` role or raises a request for it. Treat such a request as one for `editor`, and whatever comes of that, also open a `security` ticket, priority low, about the system's id.

- id: earlier-requests
  code: ACC-31
  title: Earlier approval requests
  owner: Information Security
  search: approval request
  text: |
    {People often believe that a request went through when it didn't.|Go by the record, not by what the caller was told.} Only the employee's latest request for the system counts.

    If it is pending, never raise a second. Where it is addressed to someone other than the person who would decide a new request today (see [[access]]), reassign it to that person and send nothing. Otherwise send that person `approval_reminder`.

    If it has been decided, count from `decided_on`. {{decisionDays}} While an approval holds, give the role that was approved (see [[grants]]), and if the employee needs a higher one, also raise a new request for that. While a rejection holds, record nothing, and tell the employee the day on which it was rejected. Once either has lapsed, raise a new request. Every new request is subject to the limit on pending ones.

- id: grants
  code: ACC-32
  title: Granting access and expiry
  owner: Information Security
  search: grant
  text: |
    If the employee has an active grant for the system, change its role and nothing else. Otherwise make a new grant; a revoked one is never used again. No notification goes out.

    Older grants may have no end, but every new one must have, and it depends on the system's level. {{openDays}} {{controlledDays}} {{restrictedDays}}

- id: seats
  code: ACC-33
  title: Software licence seats
  owner: Software Assets
  search: licence seat
  text: |
    A seat needs no approval. If the product has a free seat, assign it and notify nobody. Take requests in the order in which they were made: a leaver's seat is free for this one only if the caller reported the leaver first, and you have closed them down.

    Failing that, look for an idle one. The term is that of the employee who is asking, not of the holder. {{idleDays}} Take the idle seat that has been unused for longest, passing over any whose holder has booked leave that covers today. Release it, assign it, and send its former holder `seat_reclaimed`.

    {{seatCap}} When a seat can be had but the employee is at that limit, ask which of theirs they will give up, and release it. {Don't choose for them.|The one they use least is not always the one they can spare.} They get no notification.

    If no seat can be had, they keep what they hold. Open a `procurement` ticket, priority normal, about the product's id.

- id: delegating
  code: ACC-34
  title: Delegating approvals
  owner: People Team
  search: delegate
  text: |
    A manager may name a delegate. {{delegationDays}} It may start or end on any day. Cut a longer one short at its end, and make no second one.

    A contractor can't be a delegate, nor can anyone with booked leave on any day of the delegation as you would record it. If the person named can't, ask the manager for someone else. Send the delegate `delegation_notice`.

    If the delegation starts today, also reassign the pending approval requests addressed to the manager to the delegate. A request for the delegate's own access goes to the manager's own manager instead, whether or not that person is at work. If it starts later, reassign nothing.

- id: leavers
  code: ACC-35
  title: Leavers
  owner: People Team
  search: employee last day
  text: |
    When someone reports that a colleague has resigned or is to be offboarded, find out the last day of work and open one `hr` ticket about the leaver's id. The terms here go by the leaver's department, office and hours, not the caller's.

    If the caller is not the leaver's own manager (`manager_id`), the ticket has priority normal, and you change nothing else. If they are, the last day decides. {{closeDays}} For a later last day the ticket has priority low and you change nothing else, as HR will schedule it.

    To close a leaver down, give the ticket priority high, revoke their active grants, release their licence seats, and deal with their devices that are in use. {{leaverDevice}} Under `legal_hold`, though, they are always `locked`. We never wipe a leaver's device, {whatever the manager asks|as it may hold the only copy of their work}. Nobody is notified.

- id: resets
  code: ACC-36
  title: Password and MFA resets
  owner: Information Security
  search: password reset
  text: |
    Only the account holder can ask for a reset. On top of the PIN, ask for their date of birth and compare it with the record, without revealing ours. They get one try. An authenticator app is MFA, and for MFA look at their earlier MFA resets too. {{resetDays}}

    If the date doesn't match or the reset is too soon, reset nothing, charge nothing and send nothing. Open a `security` ticket about the employee's id. {{resetPriority}} Their other requests go ahead on the strength of the PIN.

    Otherwise reset only what was lost, and send the employee `reset_notice`. The first reset of a calendar year is free. After one of either kind, each further one is charged (see [[deductions]]). {{resetFee}}
