name: travel
version: 1
description: A travel desk that searches, books and cancels flights and hotels for one customer, in Italian and English.
instructions_file: instructions.md
max_turns: 24
now: 2026-05-04T09:00:00Z
tools: ./tools.ts
state_file: state.ts
splits: { validation: 30, test: 120 }
tables:
  flights: { key: id }
  hotels: { key: id }
  bookings:
    key: id
    generated: true
    references: { flight_id: flights, hotel_id: hotels }
