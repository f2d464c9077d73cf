"""Memory for agent frameworks. Each module needs its framework: `retentio[openai-agents]` or `retentio[langchain]`."""
