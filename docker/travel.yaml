# scenarios/travel/scenario.yaml with its tools in another container. Compose mounts this file over that one.
name: travel
version: 1
description: A travel desk that searches, books and cancels flights and hotels for one customer, in Italian and English.
instructions_file: instructions.md
max_turns: 24
now: 2026-05-04T09:00:00Z
servers:
  travel:
    url: ${TOOLS_URL}
    setup: load_state
    snapshot: dump_state
state_file: state.ts
splits: { validation: 30, test: 120 }
tables:
  flights: { key: id }
  hotels: { key: id }
  bookings:
    key: id
    generated: true
    references: { flight_id: flights, hotel_id: hotels }
