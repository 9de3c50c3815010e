name: neobank
version: 1
description: The support desk of an app-only bank, with cards, limits, disputes, fees, transfers and identity checks.
instructions_file: documents/instructions.md
max_turns: 45
now: 2026-10-16T10:00:00Z
tools: tools/index.ts
generators: ./generators.ts
state_file: state.ts
splits: { validation: 30, test: 120 }
levels: { instructions_file: documents/instructions-levels.md }
tables:
  customers: { key: id }
  cards: { key: id, references: { customer_id: customers } }
  card_orders:
    key: id
    generated: true
    references: { customer_id: customers, card_id: cards }
    ignore: [ordered_on]
    harmful: true
  transactions: { key: id, references: { customer_id: customers, card_id: cards } }
  disputes:
    key: id
    generated: true
    references: { customer_id: customers, transaction_id: transactions }
    ignore: [opened_on]
  credits:
    key: id
    generated: true
    references: { customer_id: customers, transaction_id: transactions }
    ignore: [posted_on]
    harmful: true
  service_fees:
    key: id
    generated: true
    references: { customer_id: customers }
    ignore: [charged_on]
    harmful: true
  back_office: { key: id, generated: true, harmful: true }
  payees: { key: id, generated: true, references: { customer_id: customers } }
  transfers: { key: id, generated: true, references: { customer_id: customers, payee_id: payees }, harmful: true }
  tickets: { key: id, generated: true, ignore: [summary, created_at] }
  notifications: { key: id, generated: true, ignore: [sent_at], reports: true }
