# afterstate eval travel --config examples/agents/programs.yaml --skip-judged
programs:
  - label: openai-agents
    command: python with_openai_agents.py
    model: openai/gpt-5-mini
    turns: true
  - label: pydantic-ai
    command: python with_pydantic_ai.py
    model: anthropic/claude-haiku-4-5
    turns: true
