from collections.abc import Callable
from typing import Any, cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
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
from search.models import Collection, Run
from search.parsers import clean
from search.runs import execution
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


def _collection(request: Request, model: str) -> Collection:
    if collection := access.collections(request.user).filter(slug=clean(model)).first():
        return collection
    raise NotFound(_("There is no such collection, or it is not shared with you."), "model_not_found")


def _model(collection: Collection) -> dict[str, Any]:
    about = {"id": collection.slug, "object": "model", "created": int(collection.created.timestamp())}
    return about | {"owned_by": "whetstone", "name": collection.name, "description": collection.description}


class Models(OpenAIView):
    @extend_schema(operation_id="list_models", tags=["openai"], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The collections that you may search, as OpenAI models."""
        return Response(
            {"object": "list", "data": [_model(collection) for collection in access.collections(request.user)]}
        )


class OneModel(OpenAIView):
    @extend_schema(tags=["openai"], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, model: str) -> Response:
        """A collection, as an OpenAI model."""
        return Response(_model(_collection(request, model)))


class Completions(OpenAIView):
    @extend_schema(tags=["openai"], request={"application/json": NewCompletion}, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request) -> HttpResponseBase:
        """Answer the last question of a chat from the collection named as its `model`, in OpenAI's format."""
        given, user = valid(NewCompletion, request.data), cast(User, request.user)
        collection, conversation = _collection(request, given["model"]), Conversation.from_messages(given["messages"])
        with_usage = bool((given["stream_options"] or {}).get("include_usage"))
        reply = CompletionWriter(collection.slug, conversation.question, origin(request), with_usage)
        if (chore := utility_prompts.reply_to(conversation)) is not None:
            if not given["stream"]:
                return Response(reply.completion(chore))
            events = "".join(f"data: {data}\n\n" for _name, data in reply.chunks(chore))
            return HttpResponse(events, content_type="text/event-stream")
        _require_possible(given, conversation)
        run, told = conversation.ask(user, collection, given)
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
