"""Formatted text in plain characters, for every format: runs, raised text, symbol fonts and numerals."""
