"""Validate edits, and apply them to each stage."""
