name: desk
version: 1
instructions: You keep notes for people.
max_turns: 6
tools: tools.ts
tables:
  notes: { key: id, generated: true }
state:
  notes: []
splits: { validation: 3, test: 0 }
