"""The readiness and liveness probes."""

import psycopg
from django.core.cache import cache
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from whetstone.runtime import disk

_DATABASE_FULL, _REMEMBERED_SECONDS = "database-full", 30


def note_database_full() -> None:
    """An external server's disk cannot be seen from here, so a refused write stands for it for a while."""
    cache.set(_DATABASE_FULL, True, _REMEMBERED_SECONDS)


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 when requests can be served. Models load before the server listens, and no search needs the broker."""
    if disk.is_full():
        return JsonResponse({"status": "the disk is full"}, status=503)
    if cache.get(_DATABASE_FULL):
        return JsonResponse({"status": "the database's disk is full"}, status=503)
    try:
        # Not through the pool, which would wait for the database to come back instead of saying that it is down.
        psycopg.connect(**connection.get_connection_params()).close()
    except psycopg.OperationalError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})


@require_safe
@never_cache
def live(request: HttpRequest) -> JsonResponse:
    """200 whenever this process works. It depends on nothing that a restart would not mend."""
    return JsonResponse({"status": "ok"})
