from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from whetstone.accounts.actions import use_token
from whetstone.operations.metrics.report import MetricsCollector


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not _may_scrape(request):
        why = "Send WHETSTONE_METRICS_TOKEN, or an operator's API token, as `Authorization: Bearer TOKEN`.\n"
        return HttpResponse(why, content_type="text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(MetricsCollector()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def _may_scrape(request: HttpRequest) -> bool:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secret:
        return False
    if constant_time_compare(secret, settings.WHETSTONE_METRICS_TOKEN):
        return True
    token = use_token(secret)
    return bool(token and token.user.is_staff)
