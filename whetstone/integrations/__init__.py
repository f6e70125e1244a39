"""Whetstone as other programs expect it: an OpenAI-compatible API, MCP and OpenSearch."""
