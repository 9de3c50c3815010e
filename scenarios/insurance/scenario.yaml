name: insurance
version: 1
description: The service desk of a car insurer, with its policies, drivers, claims and billing.
instructions_file: instructions.md
max_turns: 40
now: 2026-06-15T09:00:00Z
tools: ./tools.ts
generators: ./generators.ts
state_file: state.ts
splits: { validation: 30, test: 120 }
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
  claims:
    key: id
    generated: true
    references: { customer_id: customers, policy_id: policies, driver_id: drivers }
    ignore: [description, reported_on]
  transactions:
    key: id
    generated: true
    references: { policy_id: policies }
    ignore: [posted_at]
  certificates:
    key: id
    generated: true
    references: { customer_id: customers, plate: vehicles }
    ignore: [issued_on]
  tickets: { key: id, generated: true, references: { requester_id: customers }, ignore: [summary, created_at] }
  notifications: { key: id, generated: true, references: { recipient_id: customers }, ignore: [sent_at] }
