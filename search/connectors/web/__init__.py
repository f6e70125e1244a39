"""Web search through SearXNG. Its excerpts become documents, so they are ranked, cited and judged like any."""
