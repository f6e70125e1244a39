"""A collection's glossary: what owners write, what feedback proposes, and what searches use."""
