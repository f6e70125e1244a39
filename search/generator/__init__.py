"""The local generator: a Hugging Face model whose insides are open. Only `engine` imports torch."""
