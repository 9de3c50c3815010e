servers:
  lending:
    type: mcp-process
    command: ["{python}", "-m", "lending"]
    env: { BRANCH: Riverside }
