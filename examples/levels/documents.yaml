- id: desk
  code: DESK-1
  title: Working at the desk
  owner: Reader Services
  text: |
    Most members come to us about a renewal, a fine or a lost item. Check the member's PIN before you change anything,
    and never name one member to another.

    Tell the member each new due date, each amount that you waive and the reference of each charge. Change only the
    records that the request is about: a change that you put back is still on file.

    {{reading}}

- id: renewals
  code: LOAN-10
  title: Renewing a loan
  owner: Circulation
  search: renewal
  text: |
    {Any|Every} item that is out can be renewed at the desk. {{renewal}} Count from the due date, not from today.
    An item that the member can't find is dealt with under [[lost]].

- id: fines
  code: FINE-10
  title: Waiving fines
  owner: Finance
  search: fine
  text: |
    We would rather keep a reader than collect a fine. {{allowance}} The member's record shows how much has been
    used. Waive as much of a fine as is left of the allowance, and no more, whatever the reason given.

- id: lost
  code: LOAN-20
  title: Lost items
  owner: Circulation
  search: lost item
  text: |
    {{lostFee}} Quote the fee first, and charge it only once the member has agreed. A member who would rather keep
    looking is not charged.
