"""Federated search: one run over several collections, and what each of them gets to know of it."""
