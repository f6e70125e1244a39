"""What the site runs on: its home, the embedded services and the supervisor."""
