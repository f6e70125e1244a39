"""The three stages of a run: plan, evidence and answer."""
