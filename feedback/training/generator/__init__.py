"""Training through the local generator: it teaches the query encoder, or learns itself, from answers."""
