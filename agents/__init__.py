"""Each user's agent: a profile of what they want, and feedback on the searches that they leave alone."""
