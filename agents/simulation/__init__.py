"""Simulated users, who work through the real actions and jobs. Gold labels and hidden tastes stay with them."""
