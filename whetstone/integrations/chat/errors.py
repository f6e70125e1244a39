"""The API's refusals in OpenAI's shape."""

from typing import Any

from rest_framework.response import Response
from rest_framework.settings import api_settings

_KINDS = {
    401: ("authentication_error", "invalid_api_key"),
    403: ("permission_error", None),
    429: ("rate_limit_error", "rate_limit_exceeded"),
    503: ("server_error", None),
}
_OWN_CODES = ("model_not_found", "context_length_exceeded", "unsupported_parameter", "unknown_url")


def error_body(status: int, message: str, param: str | None = None, code: str | None = None) -> dict[str, Any]:
    kind, usual = _KINDS.get(status, ("invalid_request_error", None))
    return {"error": {"message": message, "type": kind, "param": param, "code": code or usual}}


def first_error(detail: Any, path: str = "") -> tuple[str, Any]:
    """The first message among a serializer's, and the field that it is about."""
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        if isinstance(inner, str):
            return path, inner
        if inner:
            return first_error(inner, path if key == "non_field_errors" else f"{path}.{key}".lstrip("."))
    return path, ""


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    response: Response | None = api_settings.EXCEPTION_HANDLER(error, context)
    if response is not None:
        param, message = first_error(response.data)
        code = message.code if getattr(message, "code", None) in _OWN_CODES else None
        response.data = error_body(
            response.status_code, f"{param}: {message}" if param else message, param or None, code
        )
    return response
