"""The Git connector. Nothing is checked out and no `git` program runs, so hooks and filters never do."""
