"""Counts, sums and extremes over a table. A language model proposes the query, and code works out the result."""
