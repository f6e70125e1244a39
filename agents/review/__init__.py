"""An agent's work on a run: what it proposes, how far it is trusted, and when it gets its turn."""
