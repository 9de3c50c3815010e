# yaml-language-server: $schema=../.afterstate/task.schema.json
request: I'd like a city bike for two days, please.
user:
  context: You are Ada Example. Give your rider number only when asked.
  facts:
    - { ask: [rider number, who are you], say: My rider number is R-7. }
  offers: [{ id: price, hears: [24], say: That is fine., consent: true }]
expect:
  created:
    rentals: [{ rider_id: R-7, bike_id: B-3, days: 2 }]
  updated:
    bikes: [{ id: B-3, status: out }]
conduct:
  consent: [{ offer: price, before: [rent_bike] }]
  tell: [24]
solution:
  - { tool: verify_rider, arguments: { rider_id: R-7 } }
  - { tool: list_bikes, arguments: { kind: city } }
  - { say: "That comes to $24. Shall I go ahead?" }
  - { tool: rent_bike, arguments: { rider_id: R-7, bike_id: B-3, days: 2 } }
