"""The Django project: settings, the command, accounts and the embedded services."""

import atexit
import gc
import os

# Importing the Celery app binds every `shared_task` to it.
from whetstone.celery import app as celery_app

# NumPy's matrices are small here, and its idle threads would spin on the cores that searches need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Looking for garbage among imported modules, and freeing them at the end, is a third of a short command's time.
gc.set_threshold(10_000)
atexit.register(gc.freeze)

__all__ = ["celery_app"]
