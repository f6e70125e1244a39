"""Collections, ingestion, indexes and the question pipeline."""
