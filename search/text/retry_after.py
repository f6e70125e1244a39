"""HTTP's Retry-After header (RFC 9110, 10.2.3)."""

import time
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime


def retry_after(status: int, headers: Mapping[str, str]) -> float | None:
    """The seconds that a busy server asks for. A date is read by the server's own clock."""
    if status not in (429, 503):
        return None
    value = headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    if (until := _timestamp(value)) is None:
        return None
    return max(0, until - (_timestamp(headers.get("Date", "")) or time.time()))


def _timestamp(http_date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(http_date)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
