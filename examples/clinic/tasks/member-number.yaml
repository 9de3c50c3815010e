# A double can't tell this number from the one that is on record.
request: Mina Example's member number with Northway is wrong by one. It should be 9007199254740992.
expect:
  updated:
    cover: [{ patient_id: 1, insurer: Northway, member_number: 9007199254740992 }]
solution:
  - { tool: set_cover, arguments: { patient_id: 1, insurer: Northway, member_number: 9007199254740992 } }
