spec_version: 1
name: afterstate
version: 0.1.0
type: space
port: 8000

# What the image serves at its root, where travel is the default scenario.
validation:
  reward:
    range: [0, 1]
    oracle_tolerance: 0
    # Doing nothing is the right answer to some tasks, so the floor is above 0.
    floor_margin: 0.5
  resources:
    cpu: 1
    memory_mb: 1024
    disk_mb: 512
    episode_timeout_s: 600
  network:
    mode: no-network
  capabilities:
    verifier: { kind: reward_channel }
    task_api: true
    declared_task_count: { train: 1000000, validation: 30, test: 126 }
    declared_tools:
      - search_flights
      - search_hotels
      - book_flight
      - book_hotel
      - list_bookings
      - cancel_booking
      - hold_flight
      - book_flight_standby
      - book_hotel_day_room
  types:
    tags: [tool-use, mcp, stateful]
  execution:
    dockerfile: Dockerfile
    probe_path: examples/trainers/validation-plan.json
