"""Middleware, load shedding, request size and health probes."""
