"""The append-only record of edits and weak signals."""
