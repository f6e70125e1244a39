"""The OpenAI-compatible API, MCP and remote embeddings."""
