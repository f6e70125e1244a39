"""The Feedback Store: corrections saved as templates, their use, and the credits that they earn."""
