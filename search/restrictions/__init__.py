"""Document ACLs: who may see which of a collection's documents."""
