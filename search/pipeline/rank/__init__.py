"""From candidates to one ranked list, and the cut-off below which none is read."""
