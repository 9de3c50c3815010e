name: bank
version: 1
servers:
  bank:
    command: [node, server.mjs]
    setup: load
    snapshot: dump
tables:
  accounts: { key: id }
  payments: { key: id, generated: true }
state:
  accounts: [{ id: !!int 1234567890123456789 }, { id: !!int 1234567890123456790 }]
