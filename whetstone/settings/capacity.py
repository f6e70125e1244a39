"""How many web processes there are, how much each takes on, and what it remembers."""

import psutil

from search.workload import usable_cores
from whetstone.settings.base import whole

# Python runs on one core at a time, and each process loads the models. Four pools fit PostgreSQL's 100 connections.
_MOST_PROCESSES, _MEMORY_EACH = 4, 3 << 30
_fitting = min(_MOST_PROCESSES, usable_cores(), psutil.virtual_memory().total // _MEMORY_EACH)
WHETSTONE_WEB_PROCESSES = whole("WHETSTONE_WEB_PROCESSES", max(1, _fitting), range(1, _MOST_PROCESSES + 1))
WHETSTONE_MAX_REQUESTS = whole("WHETSTONE_MAX_REQUESTS", 64, range(1, 10_001))

_IN_MEMORY = "django.core.cache.backends.locmem.LocMemCache"
CACHES = {
    "default": {"BACKEND": _IN_MEMORY},
    "queries": {"BACKEND": _IN_MEMORY, "LOCATION": "queries", "TIMEOUT": 24 * 3600, "OPTIONS": {"MAX_ENTRIES": 4_000}},
}
