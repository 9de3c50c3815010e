name: strain
version: 1
description: Tools that take as long, and answer as much, as they are asked to.
tools: ./tools.ts
