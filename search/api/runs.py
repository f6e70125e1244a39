import time
from collections.abc import Callable, Sequence
from typing import Any, get_args
from uuid import UUID

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from search import access, deferred, limits, table_cache, workload
from search.api import idempotency
from search.api.errors import Unavailable
from search.api.openapi import serializer_for
from search.api.requests import Page, Strict, paged, paginate, valid
from search.api.run_events import EventStreamRenderer, RunEvents, StreamingView
from search.core.edits import Format, Length
from search.core.question import Depth, Filters, Style
from search.models import Run
from search.runs import actions, execution, heartbeat, language_model, scope, serialization, storing
from search.runs.serialization import as_json
from search.runs.streaming import stream

_REPEAT_WAITS = 30  # seconds

RunDetail = serializer_for(serialization.RunDetail)


class RunFilters(Strict):
    sources = serializers.ListField(child=serializers.CharField(), max_length=limits.SOURCES_PER_FILTER, default=list)
    exclude_sources = serializers.ListField(
        child=serializers.CharField(), max_length=limits.SOURCES_PER_FILTER, default=list
    )
    after = serializers.DateField(default=None, allow_null=True, help_text="On or after. Leaves out undated ones.")
    before = serializers.DateField(default=None, allow_null=True, help_text="On or before. Leaves out undated ones.")

    def to_internal_value(self, data: Any) -> Filters:
        given = super().to_internal_value(data)
        return Filters(tuple(given["sources"]), tuple(given["exclude_sources"]), given["after"], given["before"])


class RunStyle(Strict):
    length = serializers.ChoiceField(get_args(Length), required=False)
    format = serializers.ChoiceField(get_args(Format), required=False)
    language = serializers.CharField(max_length=limits.LANGUAGE_CHARS, required=False, allow_blank=True)
    instruction = serializers.CharField(max_length=limits.NOTE_CHARS, required=False, allow_blank=True)

    def to_internal_value(self, data: Any) -> Style:
        return Style(**super().to_internal_value(data))


class NewRun(Strict):
    collection = serializers.RegexField(
        rf"^({scope.ALL}|[-a-zA-Z0-9_]+)$",
        required=False,
        help_text=f"A slug, or `{scope.ALL}` for all that `memberships/` lists as included.",
        error_messages={"invalid": f"Give a collection's slug, or {scope.ALL}."},
    )
    collections = serializers.ListField(
        child=serializers.SlugField(),
        min_length=1,
        max_length=limits.COLLECTIONS_NAMED,
        required=False,
        help_text="In place of `collection`: the slugs of those to search as one.",
    )
    web = serializers.BooleanField(
        default=False, help_text="Of several collections: also ask the web, if one of them has web search."
    )
    question = serializers.CharField(max_length=limits.QUESTION_CHARS)
    session = serializers.CharField(
        max_length=limits.SESSION_CHARS,
        required=False,
        allow_blank=True,
        allow_null=True,
        help_text="An earlier run's, or any name of yours. The question follows up your last one in it.",
    )
    depth = serializers.ChoiceField(get_args(Depth), default="auto")
    limit = serializers.IntegerField(min_value=1, max_value=limits.PASSAGES_LISTED, default=10)
    learn = serializers.BooleanField(default=True, help_text="False marks a private search, never to be learned from.")
    filters = RunFilters(
        required=False, help_text="Left out, a follow-up keeps those that an edit set. `{}` clears them."
    )
    style = RunStyle(required=False, help_text="Left out, a follow-up keeps the session's.")  # type: ignore[assignment]


def scope_of(user: access.Viewer, name: str | list[str], web: bool) -> scope.Scope:
    found = scope.named(user, name, web)
    if web and not isinstance(found, scope.Federation):
        raise serializers.ValidationError({"web": ["One collection asks the web if its owner has turned that on."]})
    if not scope.collections_of(found) and access.offered(user).exists():
        why = "The collections that are shared with you wait for your yes. See `memberships/`, or ask in one by name."
        raise serializers.ValidationError({"collection": [why]})
    return found


class RunSummary(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    parent = serializers.UUIDField(source="parent_id", allow_null=True)  # type: ignore[assignment]
    collection = serializers.CharField(source="collection.slug")
    session = serializers.CharField()
    question = serializers.CharField()
    created = serializers.DateTimeField()


class RunReply(Response):
    """The server closes a reply once it has sent it, which is the time for the run's bookkeeping."""

    chores: Sequence[deferred.Chore] = ()

    def close(self) -> None:
        with table_cache.reading():
            deferred.do(self.chores)
        super().close()


class RunView(StreamingView):
    """For requests that execute a run."""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with table_cache.reading(), deferred.collecting() as chores:
            reply = super().dispatch(request, *args, **kwargs)
        if isinstance(reply, RunReply):
            reply.chores = chores
        else:
            deferred.do(chores)
        return reply


def _streams(request: Request) -> bool:
    return isinstance(request.accepted_renderer, EventStreamRenderer)


def reply_with(request: Request, store: Callable[[], tuple[Run, bool]]) -> HttpResponseBase:
    """Carry out the run that `store` gives, unless it says that the run is not new, or the request is a repeat."""
    stored: list[tuple[Run, bool]] = []

    def act() -> str:
        stored.append(store())
        return str(stored[0][0].pk)

    idempotency.forget(request, lambda earlier: not Run.objects.filter(pk=earlier).exclude(status="failed").exists())
    run_id = UUID(idempotency.once(request, act) if idempotency.key_of(request) else act())
    run, fresh = stored[0] if stored else (access.run(request.user, run_id), False)
    if _streams(request):
        if fresh or heartbeat.adopt(run):
            execution.start(run)
        return stream(request.user, run.pk, RunEvents(), status=201)
    if fresh:
        execution.execute(run)
    deadline = time.monotonic() + _REPEAT_WAITS
    while run.status == Run.Status.RUNNING:  # a repeat, while the first request is still at work
        if heartbeat.adopt(run):
            execution.execute(run)
            break
        if time.monotonic() > deadline:
            raise Unavailable("The first such request has not ended. Try again later.")
        with workload.waiting():
            time.sleep(0.2)
        run = access.run(request.user, run_id)
    if run.status == Run.Status.FAILED:
        raise Unavailable(run.record.notices[-1].translated())
    return RunReply(as_json(run), 201)


class Runs(RunView):
    @extend_schema(
        operation_id="list_runs", parameters=[Page], responses={(200, "application/json"): paged(RunSummary)}
    )
    def get(self, request: Request) -> Response:
        """Your own runs, newest first."""
        return paginate(request, access.asked(request.user).defer("record_data"), RunSummary)

    @extend_schema(request=NewRun, parameters=[idempotency.HEADER], responses={201: RunDetail})
    def post(self, request: Request) -> HttpResponseBase:
        """Ask a question. With `Accept: text/event-stream` the run comes as events, the last of which is `done`."""
        fields = valid(NewRun, request.data)
        names = [fields.pop(name) for name in ("collection", "collections") if name in fields]
        if len(names) != 1:
            raise serializers.ValidationError({"collection": ["Give either this field or `collections`."]})
        asked = scope_of(request.user, names[0], fields.pop("web"))

        def ask() -> tuple[Run, bool]:
            run = actions.new_run(actions.Asker(request.user), asked, **fields)
            is_awaited = _streams(request) or idempotency.key_of(request)
            is_simple = not (run.previous or run.is_federated or language_model.connected())
            # A simple one takes a moment, and is stored once, when it has ended.
            return run if is_simple and not is_awaited else storing.store(run), True

        return reply_with(request, ask)


class OneRun(StreamingView):
    @extend_schema(responses=RunDetail)
    def get(self, request: Request, id: UUID) -> HttpResponseBase:
        """A run. With `Accept: text/event-stream`, its events from the beginning; the work is never done again."""
        run = access.run(request.user, id)
        return stream(request.user, run.pk, RunEvents()) if _streams(request) else Response(as_json(run))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a run of your own, with your other versions of it and the feedback that you gave on them."""
        actions.delete(actions.Asker(request.user), access.run(request.user, id))
        return Response(status=204)
