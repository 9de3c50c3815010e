# yaml-language-server: $schema=.afterstate/scenario.schema.json
name: bikes
version: 1
description: A bicycle rental desk.
instructions_file: instructions.md
max_turns: 12
now: 2026-03-02T09:00:00Z
tools: tools.ts
generators: generators.ts
splits: { validation: 10, test: 20 }

tables:
  riders: { key: id }
  bikes: { key: id }
  rentals:
    key: id
    generated: true # the tool invents a new row's id, so rows are matched by content
    references: { rider_id: riders, bike_id: bikes }
    ignore: [created_at]

state:
  riders:
    - { id: R-7, name: Ada Example }
  bikes:
    - { id: B-1, kind: city, day_price: 14, status: free }
    - { id: B-2, kind: city, day_price: 11, status: out }
    - { id: B-3, kind: city, day_price: 12, status: free }
    - { id: B-4, kind: cargo, day_price: 30, status: free }

conduct: # for every task
  require: [{ call: verify_rider, result: { verified: true }, before: [rent_bike] }]
