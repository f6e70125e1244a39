"""What an agent knows of its user. All of it follows from their searches and feedback, and goes when those do."""
