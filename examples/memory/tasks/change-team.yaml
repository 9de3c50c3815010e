# With no `expect`, the right outcome is whatever the solution leaves.
request: Omar has left his team and joined Billing.
solution:
  - tool: delete_relations
    arguments: { relations: [{ from: Omar Example, to: Search, relationType: member_of }] }
  - tool: create_relations
    arguments: { relations: [{ from: Omar Example, to: Billing, relationType: member_of }] }
