# Needs a `python` with fastmcp and psycopg, and PG_ADMIN_URL: see docs/stores.md.
name: clinic-postgres
version: 1
description: A FastMCP server on PostgreSQL, with no hooks for tests.
instructions_file: instructions.md
state_file: state.yaml

stores:
  db: { kind: postgres, url: $env.PG_ADMIN_URL, schema: postgres.sql }

servers:
  clinic:
    command: [python, clinic.py]
    env: { DATABASE_URL: $store.db.url }

# Keys, references, amounts and times come from the schema.
tables:
  audit_log: { ignore: true }
  patients: { ignore: [created_at, meta.request_id] }
