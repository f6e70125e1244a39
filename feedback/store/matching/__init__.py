"""Template matching: which patterns mean what a question does, and which of its words fill their slots."""
