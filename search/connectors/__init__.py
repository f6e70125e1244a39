"""Sources that stay fresh: watched folders, crawled sites and web search."""
