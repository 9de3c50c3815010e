name: strain
version: 1
description: Tools that take as long, answer as much and keep as much as they are asked to.
tools: ./tools.ts
tables:
  kept: { key: id, generated: true }
