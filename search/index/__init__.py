"""Keyword and vector indexes in PostgreSQL."""
