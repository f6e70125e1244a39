"""The citation check: whether the sources bear out a sentence that a model wrote, and in which words."""
