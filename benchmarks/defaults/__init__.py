"""Fit the default weights of ranking, follow-ups, sentence selection and confidence."""
