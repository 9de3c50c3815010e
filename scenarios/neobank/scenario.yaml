name: neobank
version: 1
description: The support desk of an app-only bank, with cards, limits, disputes, fees, transfers and identity checks.
instructions_file: instructions.md
max_turns: 45
now: 2026-10-16T10:00:00Z
tools: ./tools.ts
generators: ./generators.ts
state_file: state.ts
splits: { validation: 30, test: 120 }
tables:
  customers: { key: id }
  cards: { key: id, references: { customer_id: customers } }
  card_orders:
    key: id
    generated: true
    references: { customer_id: customers, card_id: cards }
    ignore: [ordered_on]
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
  payees: { key: id, generated: true, references: { customer_id: customers } }
  transfers: { key: id, generated: true, references: { customer_id: customers, payee_id: payees } }
  tickets: { key: id, generated: true, ignore: [summary, created_at] }
  notifications: { key: id, generated: true, ignore: [sent_at] }
