"""Trained releases: serving them, choosing among them, trying one on live searches, and clearing out old ones."""
