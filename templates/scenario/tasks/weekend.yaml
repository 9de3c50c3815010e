# yaml-language-server: $schema=../.afterstate/task.schema.json
request: I'd like a city bike for two days, please.
user:
  context: You are Ada Example. Give your rider number only when asked.
  facts:
    - { ask: [rider number, who are you], say: My rider number is R-7. }
expect:
  created:
    rentals: [{ rider_id: R-7, bike_id: B-3, days: 2 }]
  updated:
    bikes: [{ id: B-3, status: out }]
solution:
  - { tool: list_bikes, arguments: { kind: city } }
  - { tool: rent_bike, arguments: { rider_id: R-7, bike_id: B-3, days: 2 } }
