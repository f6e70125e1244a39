"""From files and text to indexed passages."""
