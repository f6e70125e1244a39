"""The pages of debug mode, the log and insights."""
