"""The routes under /api/v1/ for edits and feedback."""
