"""Stored runs: asking, carrying out, watching and redacting them."""
