"""`whetstone backup` and `whetstone restore`. docs/operations.md describes the archive."""
