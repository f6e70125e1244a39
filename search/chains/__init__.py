"""Plans whose steps depend on one another, and the steps that evidence calls for."""
