"""The OpenAI-compatible API: each collection is a model."""
