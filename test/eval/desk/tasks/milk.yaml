request: Note milk
tags: [write]
expect:
  created:
    notes: [{ text: milk }]
solution:
  - { tool: add_note, arguments: { text: milk } }
