request: Keep the word "é".
expect:
  created:
    words: [{ id: é }]
solution:
  - { tool: keep_word, arguments: { word: é } }
