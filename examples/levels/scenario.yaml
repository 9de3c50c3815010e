name: lending
version: 1
description: A public library's desk, with levels and drawn rules.
instructions_file: instructions.md
now: 2026-03-02T09:00:00Z
tools: tools.ts
splits: { validation: 3, test: 6 }

levels:
  instructions_file: instructions-levels.md
  splits: { validation: 3, test: 6 }

tables:
  members: { key: id }
  loans: { key: id, references: { member_id: members } }
  charges: { key: id, generated: true, references: { loan_id: loans } }
