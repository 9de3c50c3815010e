- id: working-days
  code: LVE-20
  title: Counting working days
  owner: People Team
  search: working days
  text: |
    A working day is a day of the week in the employee's `work_days` that is not a holiday at the employee's own office. {Holidays differ between offices, and most wrong counts come from using another office's.|Each office has holidays of its own.} A leave record's `days` is the number of working days in it, both ends included.

    Every leave record starts and ends on a working day, so drop other days from either end of the period asked for. Weekends, holidays and days off in the middle don't split a record.

- id: balance
  code: LVE-21
  title: The leave balance
  owner: People Team
  search: annual leave
  text: |
    No screen shows the balance, and {what people remember of it is usually generous|staff often misjudge it}, so work it out. Begin with the employee's `annual_leave_days`, and add two things from their HR file.

    The first is what they left unused last year. {{carryCap}} The second is for long service, which means five full years or more since `started_on`, as of today. {{serviceDays}}

    Then take off all booked annual leave of 2026, past and future, and the days sold since 1 January. Cancelled, sick and unpaid leave don't count. The balance may never go below zero. Days that a shortened booking gives back can be used at once.

- id: booking
  code: LVE-22
  title: Booking annual leave
  owner: People Team
  search: book leave
  text: |
    Leave needs no approval request. If the balance covers the period, book it as one annual record. See [[balance]] and [[working-days]].

    If it falls short, book annual leave for the earliest working days until the balance is used up, and ask whether the employee wants the rest as unpaid leave. If they do, book it as one unpaid record from the next working day. {{unpaidCap}} Unpaid leave that is booked already, past or future, counts towards that; book as many days as still fit, and leave the last ones unbooked.

    Send the employee's approver (see [[approver]]) one `leave_booked`, however many records were made. For a long absence, send it to the manager's own manager as well, who has to arrange cover; if that is the approver anyway, once is enough. Count the annual and unpaid days that you have just booked, together. {{longLeave}}

- id: changing
  code: LVE-23
  title: Changing booked leave
  owner: People Team
  search: leave dates
  text: |
    {Teams plan around booked leave, so late changes are for HR.|Close to the day, a change upsets the rota.} {{changeNotice}} If it starts sooner or has begun, leave the record alone, whatever the balance, and open an `hr` ticket, priority normal, about the leave record's id.

    Otherwise amend the existing record and count its days again (see [[working-days]]). Never cancel and rebook it, or add a second record. The balance (see [[balance]]) must cover all of any extra days. If it doesn't, change nothing, offer no unpaid leave, and tell the employee their balance as it stands at that point, as a figure even if it is 0.

    If the record ends up with more days than before, send the employee's approver (see [[approver]]) `leave_changed`. Otherwise send nothing.

- id: selling
  code: LVE-24
  title: Selling leave
  owner: Payroll
  search: sell leave
  text: |
    Staff can turn whole days of annual leave into pay, with `sell_leave`. Daily pay is in the HR file. {{sellPercent}}

    {We would rather that people rested, so there are two limits.|Two limits apply.} {{sellCap}} {{sellReserve}} See [[balance]]. The reserve restricts only selling: it can still be booked as leave.

    If the limits allow fewer days than were asked for, offer as many as they do allow, as one sale. If they allow none, turn the request down, and tell the employee their balance as it stands at that point, as a figure even if it is 0. Nobody is notified of a sale.

- id: sickness
  code: LVE-25
  title: Sick leave
  owner: People Team
  search: sick leave
  text: |
    Find out the first sick day that hasn't been reported. Record sickness from that day up to and including today, and never for days to come, {however sure the employee is|since people recover sooner than they expect}. See [[working-days]].

    If the employee has a booked sick record with no working day between its end and that first day, the absence is the same one, and began when that record did: extend the record and notify nobody. Otherwise make a new record and send one `sickness_notice`. {{sickContact}} See [[approver]].

    Then look at the whole record, new or extended. {{noteDays}} Where a note is needed, open an `hr` ticket, priority normal, about the employee's id.
