"""Sentences, search terms and languages of English and Chinese text."""
