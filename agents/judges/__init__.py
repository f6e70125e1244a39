"""The two judges of a run: a small model of each user, and a language model where one is connected."""
