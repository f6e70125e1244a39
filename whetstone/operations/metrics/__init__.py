"""Prometheus metrics. They are kept in the database, so any web process reports the whole installation."""
