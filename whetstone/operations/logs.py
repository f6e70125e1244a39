"""The two formats of a log line. Each adds the ids that are bound in `search.tracing`, and a record's `facts`."""

import json
import logging
from datetime import UTC, datetime
from typing import Any

from search import tracing


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    # No other extra is shown: Django's `request` would spell out the address, with the question in it.
    return tracing.current() | getattr(record, "facts", {})


class Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        fields = "".join(f" {name}={value}" for name, value in _fields(record).items())
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {record.message}{fields}"


class Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "pid": record.process,
            **_fields(record),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)
