"""Rate limits. They are counted in PostgreSQL, so they hold across web processes and while the broker is down.

Each connection counts in a row of its own. So a count inside a transaction makes no other request wait.
"""

import hashlib
import ipaddress

from django.db import connection
from django.utils import timezone

from search.models import Tally

# A window opens with its first request, and later rows join it.
_COUNT = """
WITH window_so_far AS (SELECT * FROM search_tally WHERE key = %(key)s AND expires > statement_timestamp())
INSERT INTO search_tally AS own (key, backend, count, expires)
SELECT %(key)s, pg_backend_pid(), 1, coalesce(min(expires), statement_timestamp() + make_interval(secs => %(seconds)s))
FROM window_so_far
ON CONFLICT (key, backend) DO UPDATE
SET count = CASE WHEN own.expires > statement_timestamp() THEN own.count + 1 ELSE 1 END, expires = excluded.expires
RETURNING
    (SELECT 1 + coalesce(sum(count), 0) FROM window_so_far), ceil(extract(epoch FROM expires - statement_timestamp()))
"""


class Busy(Exception):
    """Too many requests just now. The message is ready to be shown."""

    def __init__(self, message: str, seconds: int = 60) -> None:
        super().__init__(message)
        self.seconds = seconds

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.seconds)}


def count(what: str, most: int, seconds: int, refusal: str) -> None:
    """Count one more, and raise Busy if that makes more than `most` in the window."""
    values: dict[str, str | int] = {"key": _key(what), "seconds": seconds}
    with connection.cursor() as cursor:
        cursor.execute(_COUNT, values)
        counted, left = cursor.fetchone()
    if counted > most:
        raise Busy(refusal, int(left))


def forgive(what: str) -> None:
    Tally.objects.filter(key=_key(what)).delete()


def drop_expired() -> None:
    Tally.objects.filter(expires__lt=timezone.now()).delete()


def network(address: str) -> str:
    """One IPv6 customer has a whole /64."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


def _key(what: str) -> str:
    return hashlib.sha256(what.encode(errors="replace")).hexdigest()
