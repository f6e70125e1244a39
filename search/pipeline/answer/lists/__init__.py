"""Answers that are lists: the rows of a table that a question selects, or the headings that it asks for."""
