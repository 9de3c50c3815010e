request: The couriers' phone number is now 555-0199. Update our notes.
state:
  office:
    - { path: notes/holidays.md, content: "The office is closed on 1 May.\n" }
expect:
  updated:
    office:
      - path: notes/suppliers.md
        content: "# Suppliers\n\n- Example Couriers: 555-0199\n- Example Paper Supplies: 555-0177\n"
solution:
  - { tool: read_text_file, arguments: { path: notes/suppliers.md } }
  - { tool: edit_file, arguments: { path: notes/suppliers.md, edits: [{ oldText: 555-0142, newText: 555-0199 }] } }
