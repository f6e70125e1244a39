"""Files, logs, metrics and retention."""

from search.messages import Problem
from whetstone.settings import base
from whetstone.settings.base import MIDDLEWARE, folder, text, whole


def _one_of(name: str, default: str, allowed: tuple[str, ...]) -> str:
    value = text(name, default).lower()
    if value not in allowed:
        raise Problem("%(name)s must be one of: %(allowed)s.", name=name, allowed=", ".join(allowed))
    return value


WHETSTONE_METRICS_TOKEN = text("WHETSTONE_METRICS_TOKEN")
WHETSTONE_KEEP_RUNS_DAYS = whole("WHETSTONE_KEEP_RUNS_DAYS", 0, range(36_501))
WHETSTONE_KEEP_FEEDBACK_DAYS = whole("WHETSTONE_KEEP_FEEDBACK_DAYS", 0, range(36_501))

# Machines that share a database share nothing else for certain, so files go there too unless a folder is named.
FILES_IN_DATABASE = bool(base.WHETSTONE_DATABASE_URL) and not text("WHETSTONE_FILES")
MEDIA_ROOT = folder("WHETSTONE_FILES", base.home.uploads)
STORAGES = {
    "default": {"BACKEND": "whetstone.operations.storage.Storage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

MIDDLEWARE.insert(0, "whetstone.operations.middleware.Observer")

_format = _one_of("WHETSTONE_LOG_FORMAT", "text", ("text", "json"))
_level = _one_of("WHETSTONE_LOG_LEVEL", "info" if _format == "json" else "warning", ("info", "warning", "error"))
_OURS = ("operations", "whetstone", "agents", "feedback", "search")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text": {"()": "whetstone.operations.logs.Text"}, "json": {"()": "whetstone.operations.logs.Json"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": _format, "level": _level.upper()}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        # At WARNING Django logs the path of every 4xx, and a sign-in link's path is a secret.
        "django": {"handlers": [], "level": "ERROR"},
        "uvicorn": {"handlers": [], "propagate": True, "level": "WARNING"},
        "uvicorn.access": {"handlers": [], "propagate": False},  # paths again, and questions
        **{name: {"level": _level.upper()} for name in _OURS},
    },
}

CELERY_TASK_ANNOTATIONS = ["whetstone.operations.disk_pause.PauseOnFullDisk"]
