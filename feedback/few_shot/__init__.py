"""What the planner and the answerer learn from: corrected plans and answers, as examples and as training files."""
