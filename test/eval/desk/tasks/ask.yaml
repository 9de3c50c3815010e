request: Note my colour
tags: [write, talk]
user:
  facts: [{ ask: [colour], say: Note teal }]
expect:
  created:
    notes: [{ text: teal }]
solution:
  - { tool: add_note, arguments: { text: teal } }
