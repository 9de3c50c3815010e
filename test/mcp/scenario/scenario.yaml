name: peers
version: 1
description: The tools that the MCP conformance suite asks for, and a list of words for the SDKs to write to.
instructions: Keep the user's words.
max_turns: 200
tools: tools.ts
tables:
  words: { key: id }
state:
  words: []
