request: Please file the invoice that is in the inbox.
solution:
  - { tool: read_text_file, arguments: { path: $store.office.path/inbox/scan-0007.txt } }
  - tool: move_file
    arguments:
      source: $store.office.path/inbox/scan-0007.txt
      destination: $store.office.path/invoices/2026/2026-014.txt
