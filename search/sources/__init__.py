"""Sources that stay fresh: watched folders and crawled sites."""
