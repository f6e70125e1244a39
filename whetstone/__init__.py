"""The Django project: settings, the command, accounts and the embedded services."""

import os

# Importing the Celery app binds every `shared_task` to it.
from whetstone.celery import app as celery_app

# NumPy's matrices are small here, and its idle threads would spin on the cores that searches need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

__all__ = ["celery_app"]
