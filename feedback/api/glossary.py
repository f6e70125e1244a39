from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from feedback.glossary import actions, reading
from feedback.models import GlossaryEntry
from feedback.models.glossary import MEANING_CHARS, TERM_CHARS
from search import access
from search.api import idempotency
from search.api.requests import Page, Strict, paged, paginate, valid
from search.models import Role


class NewGlossaryEntry(Strict):
    term = serializers.CharField(max_length=TERM_CHARS, help_text="What the team says, such as PTO.")
    meaning = serializers.CharField(max_length=MEANING_CHARS, help_text="What the documents say: paid time off.")


class GlossaryChange(Strict):
    term = serializers.CharField(max_length=TERM_CHARS, required=False)
    meaning = serializers.CharField(max_length=MEANING_CHARS, required=False)
    state = serializers.CharField(required=False, help_text="Give `accepted` to accept a proposal.")

    def validate_state(self, state: str) -> str:
        if state != GlossaryEntry.State.ACCEPTED:
            raise serializers.ValidationError("Give accepted. To dismiss a proposal, delete it.")
        return state


class GlossaryEntryDetail(NewGlossaryEntry):
    id = serializers.IntegerField()
    state = serializers.CharField(help_text="`accepted`, or `proposed`, which no search uses.")
    origin = serializers.CharField(help_text="`owner`, or what proposed it: `rewrite`, `initials` or `pins`.")
    restricted = serializers.BooleanField(
        help_text="The proposal may hold words of a restricted document. To accept it shows them to every reader."
    )


class GlossaryQuery(Page):
    q = serializers.CharField(required=False, allow_blank=True, help_text="Words of the term or of the meaning.")
    state = serializers.CharField(required=False, help_text="`accepted` or `proposed`.")

    def validate_state(self, state: str) -> str:
        if state not in GlossaryEntry.State.values:
            raise serializers.ValidationError("Give accepted or proposed.")
        return state


class Entries(APIView):
    @extend_schema(operation_id="list_glossary", parameters=[GlossaryQuery], responses=paged(GlossaryEntryDetail))
    def get(self, request: Request, slug: str) -> Response:
        """The collection's terms and their meanings. Proposals come first."""
        collection = access.collection(request.user, slug, Role.OWNER)
        given = valid(GlossaryQuery, request.query_params)
        rows = reading.entries(collection, given.get("q", ""))
        return paginate(request, rows.filter(state=given["state"]) if "state" in given else rows, GlossaryEntryDetail)

    @extend_schema(request=NewGlossaryEntry, parameters=[idempotency.HEADER], responses={201: GlossaryEntryDetail})
    def post(self, request: Request, slug: str) -> Response:
        """Add a term. Everyone's next search uses it."""
        collection, given = access.collection(request.user, slug, Role.OWNER), valid(NewGlossaryEntry, request.data)

        def add() -> Any:
            return GlossaryEntryDetail(actions.add(collection, **given)).data

        return Response(idempotency.once(request, add), 201)


class OneEntry(APIView):
    @extend_schema(request=GlossaryChange, responses=GlossaryEntryDetail)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Change an entry, or accept a proposal, with or without changes."""
        collection, given = access.collection(request.user, slug, Role.OWNER), valid(GlossaryChange, request.data)
        entry = actions.change(collection, id, given.get("term"), given.get("meaning"), accept="state" in given)
        return Response(GlossaryEntryDetail(entry).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Delete an entry, or dismiss a proposal. Neither is proposed again."""
        actions.delete(access.collection(request.user, slug, Role.OWNER), id)
        return Response(status=204)
