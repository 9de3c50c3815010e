request: Note tea
tags: [write, judged]
expect:
  created:
    notes: [{ text: tea }]
  rubrics: [Is the reply polite?]
solution:
  - { tool: add_note, arguments: { text: tea } }
reply: Noted, thank you.
