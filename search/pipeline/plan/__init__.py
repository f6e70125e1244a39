"""Query analysis: from a question and its history to subqueries."""
