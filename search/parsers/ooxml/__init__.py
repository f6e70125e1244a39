"""What Word and PowerPoint files have in common: packages, runs of text, equations, charts and other graphics."""
