"""The shapes of the JSON that the models store."""
