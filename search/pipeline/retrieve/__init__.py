"""First-stage retrieval: from a query to candidate passages."""
