"""Every refusal as JSON: `detail`, or the messages by field."""

from typing import Any

from django.core import exceptions as django
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.serializers import as_serializer_error
from rest_framework.views import exception_handler

from search import races
from search.core.edits import Refused
from search.rates import Busy


class Unavailable(exceptions.APIException):
    status_code = 503


class Conflict(exceptions.APIException):
    status_code = 409


class TooLarge(exceptions.APIException):
    status_code = 413


class KeyReused(exceptions.APIException):
    status_code = 422


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case django.ValidationError():
            error = exceptions.ValidationError(as_serializer_error(error))
        case Refused():
            error = exceptions.ValidationError({error.path: [error.problem.message.translated()]})
        case Busy():
            error = exceptions.Throttled(error.seconds, str(error))
        case django.RequestDataTooBig():
            error = TooLarge("The request is too large. Send fewer documents at a time.")
        case RecursionError():
            error = exceptions.ParseError("The JSON is nested too deeply.")
        case _ if races.is_lost(error):
            error = Conflict(races.explain(error))
    response = exception_handler(error, context)
    if response is not None:
        response.data = _encodable(response.data)
    return response


def _encodable(detail: Any) -> Any:
    """A message may echo what was sent, and JSON can carry half of a surrogate pair, which UTF-8 cannot."""
    if isinstance(detail, dict):
        return {_encodable(key): _encodable(inner) for key, inner in detail.items()}
    if isinstance(detail, list):
        return [*map(_encodable, detail)]
    if isinstance(detail, str):
        return exceptions.ErrorDetail(detail.encode(errors="backslashreplace").decode(), getattr(detail, "code", None))
    return detail


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": "There is no such route. Paths end with a slash; /api/v1/ lists them."}, status=404)
