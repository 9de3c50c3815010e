name: files
version: 1
description: An office's folder behind the unmodified MCP filesystem server.
instructions: |
  You keep an office's shared folder in order. An invoice is filed as invoices/YEAR/NUMBER.txt.
  Look at what is there before you write, and change only what is asked.

stores:
  office: { kind: files, from: office, ignore: ["*.bak"] }

servers:
  filesystem:
    command: [node, ../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js, $store.office.path]
