"""Calls the loader, simulated user and test runner of an installed ThinkingBox, and runs its MCP servers."""
