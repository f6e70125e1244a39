"""What Word, Excel and PowerPoint files have in common: packages, text, equations, charts and other graphics."""
