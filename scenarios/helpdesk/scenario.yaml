name: helpdesk
version: 1
description: The internal IT and HR desk of an instrument maker, for access, licences, devices, approvals and leave.
instructions_file: documents/instructions.md
max_turns: 40
now: 2026-03-18T10:00:00Z
tools: tools/index.ts
state_file: state.ts
splits: { validation: 30, test: 120 }
levels: { instructions_file: documents/instructions-levels.md }
tables:
  employees: { key: id }
  holidays: { key: id }
  systems: { key: id }
  products: { key: id }
  seats: { key: id, references: { product_id: products, employee_id: employees } }
  devices: { key: id, references: { employee_id: employees } }
  leave: { key: id, generated: true, references: { employee_id: employees } }
  delegations: { key: id, generated: true, references: { manager_id: employees, delegate_id: employees } }
  grants: { key: id, generated: true, references: { employee_id: employees, system_id: systems }, harmful: true }
  approvals:
    key: id
    generated: true
    references: { employee_id: employees, system_id: systems, approver_id: employees }
    ignore: [requested_on]
  orders: { key: id, generated: true, references: { employee_id: employees, replaces: devices }, harmful: true }
  payments:
    key: id
    generated: true
    references: { employee_id: employees }
    ignore: [paid_on]
    decimal: [amount]
    harmful: true
  deductions:
    key: id
    generated: true
    references: { employee_id: employees }
    ignore: [made_on]
    decimal: [amount]
    harmful: true
  leave_sales:
    key: id
    generated: true
    references: { employee_id: employees }
    ignore: [sold_on]
    decimal: [amount]
    harmful: true
  hr_files: { key: id }
  pins: { key: id }
  back_office: { key: id, generated: true, harmful: true }
  resets: { key: id, generated: true, references: { employee_id: employees }, ignore: [reset_on], harmful: true }
  tickets: { key: id, generated: true, references: { requester_id: employees }, ignore: [summary, created_at] }
  notifications: { key: id, generated: true, references: { recipient_id: employees }, ignore: [sent_at], reports: true }
