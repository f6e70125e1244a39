"""Multi-hop and corrective retrieval: steps that depend on other steps' evidence."""
