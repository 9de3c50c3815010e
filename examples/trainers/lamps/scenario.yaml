name: lamps
version: 1
description: One tool and short prompts, so that a tiny model can learn it on a CPU.
instructions: You switch lamps on.
max_turns: 4
tools: tools.ts
tables:
  lamps: { key: room }
state:
  lamps:
    - { room: attic, lit: false }
    - { room: cellar, lit: false }
    - { room: hall, lit: false }
    - { room: kitchen, lit: false }
splits: { validation: 0, test: 4 }
