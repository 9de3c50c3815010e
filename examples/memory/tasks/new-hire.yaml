request: Add Tess Example to the directory, on the same team as Ines. There is nothing else to note about her.
expect:
  created:
    entities: [{ name: Tess Example, entityType: person, observations: [] }]
    relations: [{ from: Tess Example, to: Billing, relationType: member_of }]
solution:
  - { tool: search_nodes, arguments: { query: Ines } }
  - tool: create_entities
    arguments: { entities: [{ name: Tess Example, entityType: person, observations: [] }] }
  - tool: create_relations
    arguments: { relations: [{ from: Tess Example, to: Billing, relationType: member_of }] }
