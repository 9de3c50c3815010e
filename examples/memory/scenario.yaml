name: memory
version: 1
description: A team directory kept in the unmodified MCP memory server.
instructions: |
  You keep a company's directory in a knowledge graph. Entities have the type person or team, and a person is
  linked to a team by a member_of relation. Look up what is there before you write, and change only what is asked.
max_turns: 8

servers:
  graph:
    command: [node, ../../node_modules/@modelcontextprotocol/server-memory/dist/index.js]
    env:
      MEMORY_FILE_PATH: $scratch/graph.jsonl
    # The server has no tools for loading and dumping its state, so its ordinary ones do the job.
    setup:
      - { tool: create_entities, arguments: { entities: $state.entities }, visible: true }
      - { tool: create_relations, arguments: { relations: $state.relations }, visible: true }
    snapshot: { tool: read_graph, visible: true }

tables:
  entities: { key: name, unordered: [observations] }
  relations: { key: [from, to, relationType] }

state:
  entities:
    - { name: Billing, entityType: team, observations: [Sits on the second floor] }
    - { name: Search, entityType: team, observations: [] }
    - { name: Ines Example, entityType: person, observations: [Speaks Portuguese] }
    - { name: Omar Example, entityType: person, observations: [] }
  relations:
    - { from: Ines Example, to: Billing, relationType: member_of }
    - { from: Omar Example, to: Search, relationType: member_of }
