"""The feedback log, debug mode, and all that is learned from them."""
