"""Research methods that a collection may switch on: FLARE, Rowen and the local generator."""
