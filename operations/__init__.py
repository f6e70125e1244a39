"""What keeps an installation running: checks, backups, metrics and retention."""
