"""Stored values, shaped for templates."""
