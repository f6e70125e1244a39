"""Logs, metrics and retention."""
