name: travel
version: 1
description: A travel desk that searches, books and cancels flights and hotels for one customer, in Italian and English.
instructions_file: documents/instructions.md
max_turns: 24
now: 2026-05-04T09:00:00Z
tools: tools/index.ts
state_file: state.ts
splits: { validation: 30, test: 120 }
levels: { instructions_file: documents/instructions-levels.md }
tables:
  flights: { key: id }
  hotels: { key: id }
  bookings:
    key: id
    generated: true
    references: { flight_id: flights, hotel_id: hotels }
  travellers: { key: id }
  pins: { key: id }
  trips:
    key: id
    references: { traveller_id: travellers }
  reservations:
    key: id
    generated: true
    references: { trip_id: trips, flight_id: flights, hotel_id: hotels }
    ignore: [booked_on, price]
  expenses:
    key: id
    references: { trip_id: trips }
  charges:
    key: id
    generated: true
    references: { trip_id: trips }
    ignore: [date]
    decimal: [amount]
    harmful: true
  credits:
    key: id
    generated: true
    references: { trip_id: trips }
    ignore: [date]
    decimal: [amount]
    harmful: true
  payments:
    key: id
    generated: true
    references: { trip_id: trips }
    ignore: [date]
    decimal: [amount]
    harmful: true
  back_office: { key: id, generated: true, harmful: true }
  tickets:
    key: id
    generated: true
    references: { requester_id: travellers }
    ignore: [summary, created_at]
  notifications:
    key: id
    generated: true
    references: { recipient_id: travellers }
    ignore: [sent_at]
    reports: true
