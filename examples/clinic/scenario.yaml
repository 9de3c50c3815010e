# Needs a `python` with fastmcp. postgres.yaml is the same scenario on PostgreSQL.
name: clinic
version: 1
description: A FastMCP server on SQLite, with no hooks for tests.
instructions_file: instructions.md
state_file: state.yaml

stores:
  db: { kind: sqlite, schema: schema.sql }

servers:
  clinic:
    command: [python, clinic.py]
    env: { DATABASE_URL: $store.db.url }

# Keys, references, amounts and times come from the schema.
tables:
  audit_log: { ignore: true }
  patients: { ignore: [created_at, meta.request_id] }
