version: 1
date: 2027-01-01
models:
  anthropic:claude-opus-4-8: {input: 4, output: 20, cache_read: 0.4, cache_write: 5}
  openai:local: {input: 0, output: 0, context: 8192}
  ollama:qwen3:8b: {context: 32768}
