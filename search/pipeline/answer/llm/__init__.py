"""Answers written by a chat model, with every citation checked against the evidence."""
