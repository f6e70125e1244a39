"""Explaining a run: why each passage ranks where it does, what changed, what was lost, and which stage failed."""
