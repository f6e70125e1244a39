"""How much one web process takes on, and what it remembers."""

from whetstone.settings.base import whole

WHETSTONE_MAX_REQUESTS = whole("WHETSTONE_MAX_REQUESTS", 64, range(1, 10_001))

_IN_MEMORY = "django.core.cache.backends.locmem.LocMemCache"
CACHES = {
    "default": {"BACKEND": _IN_MEMORY},
    "queries": {"BACKEND": _IN_MEMORY, "LOCATION": "queries", "TIMEOUT": 24 * 3600, "OPTIONS": {"MAX_ENTRIES": 4_000}},
}
