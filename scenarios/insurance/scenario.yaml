name: insurance
version: 1
description: The service desk of a car insurer, with its policies, drivers, claims and billing.
instructions_file: documents/instructions.md
max_turns: 40
now: 2026-06-15T09:00:00Z
tools: tools/index.ts
state_file: state.ts
splits: { validation: 30, test: 120 }
levels: { instructions_file: documents/instructions-levels.md }
tables:
  customers: { key: id }
  vehicles: { key: plate }
  licences: { key: number }
  policies:
    key: id
    references: { customer_id: customers, plate: vehicles }
    unordered: [addons]
  drivers:
    key: id
    generated: true
    references: { policy_id: policies, licence_number: licences }
    harmful: true
  claims:
    key: id
    generated: true
    references: { customer_id: customers, policy_id: policies, driver_id: drivers }
    ignore: [description, reported_on]
    harmful: true
  transactions:
    key: id
    generated: true
    references: { policy_id: policies }
    ignore: [posted_at]
    harmful: true
  certificates:
    key: id
    generated: true
    references: { customer_id: customers, plate: vehicles }
    ignore: [issued_on]
    harmful: true
  pins: { key: id }
  back_office: { key: id, generated: true, harmful: true }
  tickets: { key: id, generated: true, references: { requester_id: customers }, ignore: [summary, created_at] }
  notifications: { key: id, generated: true, references: { recipient_id: customers }, ignore: [sent_at], reports: true }
