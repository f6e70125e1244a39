"""Typed corrections to a run's stages: one vocabulary, one validator, and what each does to its stage."""
