"""Running an installation: checks, backups, file storage, metrics, logs and retention."""
