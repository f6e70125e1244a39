from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from search import access, limits
from search.api.errors import Unavailable
from search.api.requests import valid
from search.api.runs import scope_of
from search.models import Collection, Run
from search.parsers import clean
from search.runs import execution
from search.runs.scope import ALL, Scope, collections_of
from search.runs.streaming import stream
from whetstone.integrations.chat import errors, utility_prompts
from whetstone.integrations.chat.conversation import Conversation
from whetstone.integrations.chat.replies import CompletionWriter
from whetstone.integrations.chat.requests import NewCompletion
from whetstone.integrations.views import ForPrograms, origin


class OpenAIView(ForPrograms):
    """Any site's script may call it, as front ends that run in the browser do: it needs a token all the same."""

    largest = 32 << 20  # a history may hold images

    def get_exception_handler(self) -> Callable[..., Response | None]:
        return errors.handle

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        response: HttpResponseBase
        if request.method == "OPTIONS":
            response = HttpResponse(status=204)
            response["Access-Control-Allow-Methods"] = "GET, POST"
            response["Access-Control-Allow-Headers"] = "Authorization, *"
            response["Access-Control-Max-Age"] = "7200"
        else:
            response = super().dispatch(request, *args, **kwargs)
        response["Access-Control-Allow-Origin"] = "*"
        return response


def _scope(request: Request, model: str, web: bool = False) -> Scope:
    names = [name.strip() for name in clean(model).split(",")]
    with suppress(Http404):
        if collections_of(found := scope_of(request.user, names if len(names) > 1 else names[0], web)):
            return found
    raise NotFound(_("There is no such collection, or it is not shared with you."), "model_not_found")


def _model(model: str, scope: Scope) -> dict[str, Any]:
    collections = collections_of(scope)
    names = ", ".join(collection.name for collection in collections)
    return {
        "id": model,
        "object": "model",
        "created": int(min(collection.created for collection in collections).timestamp()),
        "owned_by": "whetstone",
        "name": _("All my collections") if model == ALL else names,
        "description": scope.description if isinstance(scope, Collection) else names,
    }


class Models(OpenAIView):
    @extend_schema(operation_id="list_models", tags=["openai"], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The collections that you may search, as OpenAI models. If you are a member of several, `@all` comes first."""
        together = [_model(ALL, _scope(request, ALL))] if access.has_several(request.user) else []
        each = [_model(collection.slug, collection) for collection in access.collections(request.user)]
        return Response({"object": "list", "data": together + each})


class OneModel(OpenAIView):
    @extend_schema(tags=["openai"], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, model: str) -> Response:
        """A collection, as an OpenAI model."""
        return Response(_model(model, _scope(request, model)))


class Completions(OpenAIView):
    @extend_schema(tags=["openai"], request={"application/json": NewCompletion}, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request) -> HttpResponseBase:
        """Answer the last question of a chat from the collections named as its `model`, in OpenAI's format."""
        given, user = valid(NewCompletion, request.data), cast(User, request.user)
        web = (given["whetstone"] or {}).pop("web", False)
        scope, conversation = _scope(request, given["model"], web), Conversation.from_messages(given["messages"])
        with_usage = bool((given["stream_options"] or {}).get("include_usage"))
        reply = CompletionWriter(given["model"], conversation.question, origin(request), with_usage)
        if (chore := utility_prompts.reply_to(conversation)) is not None:
            if not given["stream"]:
                return Response(reply.completion(chore))
            events = "".join(f"data: {data}\n\n" for _name, data in reply.chunks(chore))
            return HttpResponse(events, content_type="text/event-stream")
        _require_possible(given, conversation)
        run, told = conversation.ask(user, scope, given)
        if given["stream"]:
            execution.start(run, told=told)
            return stream(user, run.pk, reply)
        execution.execute(run, told=told)
        if run.status == Run.Status.FAILED:
            raise Unavailable(run.record.notices[-1].translated())
        return Response(reply.whole(run))


def _require_possible(given: dict[str, Any], conversation: Conversation) -> None:
    if (given["response_format"] or {}).get("type", "text") != "text":
        raise ValidationError({"response_format": ["An answer is always text."]}, "unsupported_parameter")
    if given["tool_choice"] not in (None, "none", "auto"):
        raise ValidationError({"tool_choice": ["A collection calls no tools."]}, "unsupported_parameter")
    if len(" ".join(conversation.question.split())) > limits.QUESTION_CHARS:
        message = _("A question can have at most %(limit)s characters.") % {"limit": f"{limits.QUESTION_CHARS:,}"}
        raise ValidationError({"messages": [message]}, "context_length_exceeded")


@extend_schema(exclude=True)
class NoSuchRoute(OpenAIView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        raise NotFound("This server has /v1/models and /v1/chat/completions.", "unknown_url")
