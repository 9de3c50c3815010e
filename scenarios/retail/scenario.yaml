name: retail
version: 1
description: The support desk of an online shop, with orders, cancellations, returns, refunds, store credit and warranty.
instructions_file: documents/instructions.md
max_turns: 50
now: 2026-06-16T10:00:00Z
tools: tools/index.ts
state_file: state.ts
splits: { validation: 30, test: 120 }
levels: { instructions_file: documents/instructions-levels.md }
tables:
  customers: { key: id }
  products: { key: id }
  orders:
    key: id
    references: { customer_id: customers }
  items:
    key: id
    references: { order_id: orders, product_id: products }
  returns:
    key: id
    generated: true
    references: { item_id: items, exchange_for: products }
    ignore: [opened_on]
  refunds:
    key: id
    generated: true
    references: { order_id: orders, item_id: items }
    ignore: [issued_on]
    decimal: [amount]
    harmful: true
  fees:
    key: id
    generated: true
    references: { order_id: orders }
    ignore: [charged_on]
    decimal: [amount]
    harmful: true
  pins: { key: id }
  back_office: { key: id, generated: true, harmful: true }
  replacements:
    key: id
    generated: true
    references: { item_id: items }
    ignore: [sent_on]
    harmful: true
  warranty_claims:
    key: id
    generated: true
    references: { item_id: items }
    ignore: [opened_on]
  tickets:
    key: id
    generated: true
    references: { requester_id: customers }
    ignore: [summary, created_at]
  notifications:
    key: id
    generated: true
    references: { recipient_id: customers }
    ignore: [sent_at]
    reports: true
