"""The Celery app. Its options are the `CELERY_*` settings."""

import os
from typing import Any

import billiard.pool
from celery import Celery
from celery.signals import worker_process_init

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "whetstone.settings")

app = Celery("whetstone")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@worker_process_init.connect
def _leave_models_out_of_the_memory_cap(**_: Any) -> None:
    """Their size depends on the models and the cores, so no fixed cap fits. Celery has no option for its measure."""
    from search.inference import footprint

    def kibibytes() -> int:
        return max(1, (footprint.resident() - footprint.in_use()) // 1024)

    billiard.pool.mem_rss = kibibytes  # type: ignore[attr-defined]
