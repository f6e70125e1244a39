"""Planning and answering with a language model on any OpenAI-compatible server."""
