"""The Django project: settings, the command, accounts and the embedded services."""

# Importing the Celery app binds every `shared_task` to it.
from whetstone.celery import app as celery_app

__all__ = ["celery_app"]
