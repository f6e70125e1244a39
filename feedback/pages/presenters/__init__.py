"""What the templates show, worked out from runs and events."""
