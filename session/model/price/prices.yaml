# List prices in US dollars for a million tokens, and context sizes in tokens.
# Source: the figures in the Go module charm.land/catwalk v0.52.86, published on the date below.
# From Claude 4.5 on, Anthropic's guide to Bedrock puts each regional profile a tenth above the global one.
# A prices.yaml of this form in the data folder overrides any entry.
version: 1
date: 2026-10-28
models:
  anthropic:claude-fable-5-1: {input: 10, output: 50, cache_read: 0.25, cache_write: 12.5, context: 1000000}
  anthropic:claude-fable-5: {input: 10, output: 50, cache_read: 1, cache_write: 12.5, context: 1000000}
  anthropic:claude-opus-5-5: {input: 4, output: 20, cache_read: 0.2, cache_write: 5, context: 1000000}
  anthropic:claude-opus-5: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, context: 1000000}
  anthropic:claude-opus-4-8: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, context: 1000000}
  anthropic:claude-opus-4-7: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, context: 1000000}
  anthropic:claude-opus-4-6: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, context: 200000}
  anthropic:claude-opus-4-5: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, context: 200000}
  anthropic:claude-opus-4-5-20251101: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, context: 200000}
  anthropic:claude-sonnet-5-5: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, context: 1000000}
  anthropic:claude-sonnet-5: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5, context: 1000000}
  anthropic:claude-sonnet-4-6: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, context: 200000}
  anthropic:claude-sonnet-4-5-20250929: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, context: 200000}
  anthropic:claude-haiku-4-5: {input: 1, output: 5, cache_read: 0.1, cache_write: 1.25, context: 200000}
  anthropic:claude-haiku-4-5-20251001: {input: 1, output: 5, cache_read: 0.1, cache_write: 1.25, context: 200000}
  anthropic:claude-mythos-5-1: {input: 10, output: 50, cache_read: 0.25, cache_write: 12.5, context: 1000000}
  anthropic:claude-mythos-5: {input: 10, output: 50, cache_read: 1, cache_write: 12.5, context: 1000000}

  bedrock:global.anthropic.claude-sonnet-5-5: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5, context: 1000000}
  bedrock:global.anthropic.claude-sonnet-5: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, context: 1000000}
  bedrock:global.anthropic.claude-sonnet-4-6: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, context: 1000000}
  bedrock:global.anthropic.claude-sonnet-4-5-20250929-v1:0: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, context: 200000}
  bedrock:global.anthropic.claude-haiku-4-5-20251001-v1:0: {input: 1, output: 5, cache_read: 0.1, cache_write: 1.25, context: 200000}
  bedrock:global.anthropic.claude-opus-5-5: {input: 4, output: 20, cache_read: 0.2, cache_write: 5, context: 1000000}
  bedrock:global.anthropic.claude-opus-5: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, context: 1000000}
  bedrock:global.anthropic.claude-opus-4-8: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, context: 1000000}
  bedrock:global.anthropic.claude-opus-4-7: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, context: 1000000}
  bedrock:global.anthropic.claude-opus-4-6-v1: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, context: 1000000}
  bedrock:global.anthropic.claude-opus-4-5-20251101-v1:0: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25, context: 200000}
  bedrock:global.anthropic.claude-fable-5-1: {input: 10, output: 50, cache_read: 0.25, cache_write: 12.5, context: 1000000}
  bedrock:global.anthropic.claude-fable-5: {input: 10, output: 50, cache_read: 1, cache_write: 12.5, context: 1000000}

  bedrock:us.anthropic.claude-sonnet-5-5: {input: 2.2, output: 11, cache_read: 0.22, cache_write: 2.75, context: 1000000}
  bedrock:us.anthropic.claude-sonnet-5: {input: 3.3, output: 16.5, cache_read: 0.33, cache_write: 4.125, context: 1000000}
  bedrock:us.anthropic.claude-sonnet-4-6: {input: 3.3, output: 16.5, cache_read: 0.33, cache_write: 4.125, context: 1000000}
  bedrock:us.anthropic.claude-sonnet-4-5-20250929-v1:0: {input: 3.3, output: 16.5, cache_read: 0.33, cache_write: 4.125, context: 200000}
  bedrock:us.anthropic.claude-haiku-4-5-20251001-v1:0: {input: 1.1, output: 5.5, cache_read: 0.11, cache_write: 1.375, context: 200000}
  bedrock:us.anthropic.claude-opus-5-5: {input: 4.4, output: 22, cache_read: 0.22, cache_write: 5.5, context: 1000000}
  bedrock:us.anthropic.claude-opus-5: {input: 5.5, output: 27.5, cache_read: 0.55, cache_write: 6.875, context: 1000000}
  bedrock:us.anthropic.claude-opus-4-8: {input: 5.5, output: 27.5, cache_read: 0.55, cache_write: 6.875, context: 1000000}
  bedrock:us.anthropic.claude-opus-4-7: {input: 5.5, output: 27.5, cache_read: 0.55, cache_write: 6.875, context: 1000000}
  bedrock:us.anthropic.claude-opus-4-6-v1: {input: 5.5, output: 27.5, cache_read: 0.55, cache_write: 6.875, context: 1000000}
  bedrock:us.anthropic.claude-opus-4-5-20251101-v1:0: {input: 5.5, output: 27.5, cache_read: 0.55, cache_write: 6.875, context: 200000}
  bedrock:us.anthropic.claude-opus-4-1-20250805-v1:0: {input: 15, output: 75, cache_read: 1.5, cache_write: 18.75, context: 200000}
  bedrock:us.anthropic.claude-fable-5-1: {input: 11, output: 55, cache_read: 0.275, cache_write: 13.75, context: 1000000}
  bedrock:us.anthropic.claude-fable-5: {input: 11, output: 55, cache_read: 1.1, cache_write: 13.75, context: 1000000}

  bedrock:eu.anthropic.claude-sonnet-5-5: {input: 2.2, output: 11, cache_read: 0.22, cache_write: 2.75, context: 1000000}
  bedrock:eu.anthropic.claude-sonnet-5: {input: 3.3, output: 16.5, cache_read: 0.33, cache_write: 4.125, context: 1000000}
  bedrock:eu.anthropic.claude-sonnet-4-6: {input: 3.3, output: 16.5, cache_read: 0.33, cache_write: 4.125, context: 1000000}
  bedrock:eu.anthropic.claude-sonnet-4-5-20250929-v1:0: {input: 3.3, output: 16.5, cache_read: 0.33, cache_write: 4.125, context: 200000}
  bedrock:eu.anthropic.claude-haiku-4-5-20251001-v1:0: {input: 1.1, output: 5.5, cache_read: 0.11, cache_write: 1.375, context: 200000}
  bedrock:eu.anthropic.claude-opus-5-5: {input: 4.4, output: 22, cache_read: 0.22, cache_write: 5.5, context: 1000000}
  bedrock:eu.anthropic.claude-opus-5: {input: 5.5, output: 27.5, cache_read: 0.55, cache_write: 6.875, context: 1000000}
  bedrock:eu.anthropic.claude-opus-4-8: {input: 5.5, output: 27.5, cache_read: 0.55, cache_write: 6.875, context: 1000000}
  bedrock:eu.anthropic.claude-opus-4-7: {input: 5.5, output: 27.5, cache_read: 0.55, cache_write: 6.875, context: 1000000}
  bedrock:eu.anthropic.claude-opus-4-6-v1: {input: 5.5, output: 27.5, cache_read: 0.55, cache_write: 6.875, context: 1000000}
  bedrock:eu.anthropic.claude-opus-4-5-20251101-v1:0: {input: 5.5, output: 27.5, cache_read: 0.55, cache_write: 6.875, context: 200000}

  openai:gpt-6.1-terra: {input: 1, output: 5, cache_read: 0.05, cache_write: 1.25, context: 1050000}
  openai:gpt-6.1-sol: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, context: 1050000}
  openai:gpt-6-astra: {input: 10, output: 50, cache_read: 1, cache_write: 12.5, context: 1050000}
  openai:gpt-6-sol: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5, context: 1050000}
  openai:gpt-6-luna: {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, context: 1050000}
  openai:gpt-5.6-sol: {input: 4, output: 20, cache_read: 0.4, cache_write: 5, context: 1050000}
  openai:gpt-5.6-terra: {input: 2, output: 12, cache_read: 0.2, cache_write: 2.5, context: 1050000}
  openai:gpt-5.6-luna: {input: 0.2, output: 1.2, cache_read: 0.02, cache_write: 0.25, context: 1050000}
  openai:gpt-5.5: {input: 5, output: 30, cache_read: 0.5, context: 1050000}
  openai:gpt-5.4: {input: 2.5, output: 15, cache_read: 0.25, context: 1050000}
  openai:gpt-5.4-mini: {input: 0.75, output: 4.5, cache_read: 0.075, context: 400000}
  openai:gpt-5.4-nano: {input: 0.2, output: 1.25, cache_read: 0.02, context: 400000}
  openai:gpt-5.2: {input: 1.75, output: 14, cache_read: 0.175, context: 400000}
  openai:gpt-5.1: {input: 1.25, output: 10, cache_read: 0.125, context: 400000}
  openai:gpt-5: {input: 1.25, output: 10, cache_read: 0.125, context: 400000}
  openai:gpt-5-mini: {input: 0.25, output: 2, cache_read: 0.025, context: 400000}
  openai:gpt-5-nano: {input: 0.05, output: 0.4, cache_read: 0.005, context: 400000}
  openai:o3: {input: 2, output: 8, cache_read: 0.5, context: 200000}
  openai:gpt-4.1: {input: 2, output: 8, cache_read: 0.5, context: 1047576}
  openai:gpt-4.1-mini: {input: 0.4, output: 1.6, cache_read: 0.1, context: 1047576}
  openai:gpt-4o: {input: 2.5, output: 10, cache_read: 1.25, context: 128000}
  openai:gpt-4o-mini: {input: 0.15, output: 0.6, cache_read: 0.075, context: 128000}

  azure:gpt-5: {input: 1.25, output: 10, cache_read: 0.25, context: 400000}
  azure:gpt-5-mini: {input: 0.25, output: 2, cache_read: 0.025, context: 400000}
  azure:gpt-5-nano: {input: 0.05, output: 0.4, cache_read: 0.005, context: 400000}
  azure:o4-mini: {input: 1.1, output: 4.4, cache_read: 0.275, context: 200000}
  azure:o3: {input: 2, output: 8, cache_read: 0.5, context: 200000}
  azure:gpt-4.1: {input: 2, output: 8, cache_read: 0.5, context: 1047576}
  azure:gpt-4.1-mini: {input: 0.4, output: 1.6, cache_read: 0.1, context: 1047576}
  azure:gpt-4.1-nano: {input: 0.1, output: 0.4, cache_read: 0.025, context: 1047576}
  azure:o3-mini: {input: 1.1, output: 4.4, cache_read: 0.55, context: 200000}
  azure:gpt-4o: {input: 2.5, output: 10, cache_read: 1.25, context: 128000}
  azure:gpt-4o-mini: {input: 0.15, output: 0.6, cache_read: 0.075, context: 128000}
