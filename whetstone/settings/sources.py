"""Watched folders, crawls, web search and OCR."""
