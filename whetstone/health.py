"""The readiness probe."""

import psycopg
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 when searches can be served. Models load before the server listens, and no search needs the broker."""
    try:
        # Not through the pool, which would wait for the database to come back instead of saying that it is down.
        psycopg.connect(**connection.get_connection_params()).close()
    except psycopg.OperationalError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})
