"""Verified answers."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from feedback import downloads
from feedback.fixes import curating, files, importing, listing
from feedback.fixes.drafts import Finder, NamedSource
from feedback.fixes.sources import Cited
from feedback.fixes.wordings import vetoes
from feedback.models import Fix
from search import access, limits
from search.api.requests import Page, Strict, current_user, paged, valid
from search.models import Collection, Role
from search.models.documents import source_name
from search.runs.federation.members import local_id


class VerifiedSource(Strict):
    source = s.CharField(max_length=limits.SOURCE_CHARS, help_text="The document's.")  # type: ignore[assignment]
    text = s.CharField(required=False, allow_blank=True, help_text="The passage, or words that only it has.")
    quote = s.CharField(
        max_length=limits.ANSWER_CHARS, required=False, allow_blank=True, help_text="The chosen words, if not all."
    )


class VerifiedFields(Strict):
    question = s.CharField(max_length=limits.QUESTION_CHARS, required=False)
    wordings = s.ListField(
        child=s.CharField(), max_length=limits.WORDINGS_PER_ANSWER, required=False, help_text="Other ways to ask it."
    )
    text = s.CharField(
        max_length=limits.ANSWER_CHARS,
        required=False,
        allow_blank=True,
        help_text="In Markdown. Without it, the sources' words are the answer.",
    )
    sources = s.ListField(child=VerifiedSource(), max_length=limits.SOURCES_PER_ANSWER, required=False)
    inherits = s.ListField(
        child=s.CharField(max_length=limits.SOURCE_CHARS),
        max_length=limits.DOCUMENTS_PER_REQUEST,
        required=False,
        help_text="The sources of other documents, whose restrictions it has too.",
    )


class NewVerifiedAnswer(VerifiedFields):
    run = s.UUIDField(required=False, help_text="A run whose answer is right, in place of the other fields.")


class VerifiedChange(VerifiedFields):
    state = s.RegexField(
        "^(in_force|retired)$", required=False, help_text="`in_force` brings it back or settles a review; or `retired`."
    )


class VerifiedAnswer(VerifiedFields):
    id = s.IntegerField()
    kind = s.CharField(help_text="`written` or `quote`.")
    source = s.CharField(help_text="Of the first of its sources.")  # type: ignore[assignment]
    quote = s.CharField(help_text="The words of that source.")
    state = s.CharField(help_text="`in_force`, `needs_review`, `retired` or `replaced`.")
    orphaned = s.BooleanField(help_text="A restriction that it inherited went with its document.")
    author = s.CharField(allow_null=True)
    date = s.DateTimeField(help_text="When it was made, edited or last reviewed.")
    served = s.IntegerField(help_text="In searches that were not private.")


class VerifiedQuery(Page):
    q = s.CharField(max_length=500, required=False, help_text="Words of a question, the answer or a source.")
    state = s.ChoiceField(
        list(filter(None, map(str, listing.STATES))), required=False, help_text="By default, in force or needs review."
    )
    export = s.ChoiceField(list(downloads.FORMATS), required=False, help_text="All that match, as a file.")


class VerifiedFile(Strict):
    file = s.FileField(help_text="CSV, or JSONL.")


class ImportedAnswers(s.Serializer[Any]):
    added = s.IntegerField()
    replaced = s.IntegerField(help_text="Rows that took the place of another answer to their question.")
    unchanged = s.IntegerField()
    ignored_columns = s.ListField(child=s.CharField())


class VerifiedAnswers(APIView):
    @extend_schema(operation_id="list_verified_answers", parameters=[VerifiedQuery], responses=paged(VerifiedAnswer))
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """The verified answers, newest first. No release may make one worse."""
        collection, given = (
            access.collection(request.user, slug, Role.OWNER),
            valid(VerifiedQuery, request.query_params),
        )
        answers = listing.answers(collection, given.get("q", ""), given.get("state", ""))
        if kind := given.get("export"):
            return files.download(answers, slug, kind)
        page = answers[given["offset"] : given["offset"] + given["limit"]]
        return Response({"count": answers.count(), "results": list(listing.as_json(page))})

    @extend_schema(request=NewVerifiedAnswer, responses={201: VerifiedAnswer})
    def post(self, request: Request, slug: str) -> Response:
        """Add an answer, or verify the first passage that a run cites. It replaces one for the same question."""
        collection, given = access.collection(request.user, slug, Role.OWNER), valid(NewVerifiedAnswer, request.data)
        if "run" in given and len(given) > 1:
            raise ValidationError({"run": _("Give a run or an answer, and not both.")})
        fields = (
            _from_run(request, collection, given["run"]) if "run" in given else _resolve(collection, given, [""], "")
        )
        blank: dict[str, Any] = {"questions": [], "text": "", "cited": []}
        fix = curating.add(current_user(request), collection, **blank | fields)
        return Response(_as_json(collection, fix.pk), 201)


class OneVerifiedAnswer(APIView):
    @extend_schema(responses=VerifiedAnswer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """One verified answer, in any state."""
        return Response(_as_json(access.collection(request.user, slug, Role.OWNER), id))

    @extend_schema(request=VerifiedChange, responses=VerifiedAnswer)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Change the fields that are given. To change an answer is to vouch for it, so that settles a review."""
        collection = access.collection(request.user, slug, Role.OWNER)
        fix, given = _stored(collection, id), valid(VerifiedChange, request.data)
        state, fields = given.get("state"), _resolve(collection, given, listing.questions_of(fix), fix.text)
        with transaction.atomic():
            if fields or (state == Fix.State.IN_FORCE and (fix.stale or vetoes().filter(fix=fix).exists())):
                curating.revise(current_user(request), fix, **fields)
            if state:
                curating.set_retired(fix, state == Fix.State.RETIRED)
        return Response(_as_json(collection, id))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Retire a verified answer."""
        answers = listing.answers(access.collection(request.user, slug, Role.OWNER))
        curating.set_retired(get_object_or_404(answers, pk=id), True)
        return Response(status=204)


class Import(APIView):
    parser_classes = [JSONParser, MultiPartParser]

    @extend_schema(
        request={"application/json": VerifiedFields(many=True), "multipart/form-data": VerifiedFile},
        responses=ImportedAnswers,
    )
    def post(self, request: Request, slug: str) -> Response:
        """Import all the answers of a file or a list, or none. Those that are there already are left alone."""
        collection = access.collection(request.user, slug, Role.OWNER)
        data: Any = request.data
        if isinstance(data, list):
            sheet = files.from_json(dict(enumerate(data, 1)))
        else:
            sheet = files.read(valid(VerifiedFile, data)["file"])
        return Response(ImportedAnswers(importing.import_answers(current_user(request), collection, sheet)).data)


def _stored(collection: Collection, id: int) -> Fix:
    return get_object_or_404(listing.answers(collection, state=listing.ALL), pk=id)


def _as_json(collection: Collection, id: int) -> dict[str, Any]:
    return next(listing.as_json([_stored(collection, id)]))


def _from_run(request: Request, collection: Collection, run_id: Any) -> dict[str, Any]:
    projected = collection.runs.filter(pk=local_id(run_id, collection.pk)).first()  # of a federated run
    run = access.opened(request.user, projected or get_object_or_404(collection.runs, pk=run_id))
    if not (run.record.plan and run.record.cited):
        raise ValidationError(_("Only an answer that cites a source can be verified."))
    if not run.learn:
        raise ValidationError(_("This search is private, so nothing can be learned from it."))
    return {"questions": [run.record.plan.standalone], "cited": [Cited(run.record.cited[0])]}


def _resolve(collection: Collection, given: dict[str, Any], questions: list[str], text: str) -> dict[str, Any]:
    """The given fields, as arguments for `curating`. The `questions` and the `text` are those that it had."""
    finder, fields = Finder(collection), {name: given[name] for name in given.keys() & {"text"}}
    if given.keys() & {"question", "wordings"}:
        fields["questions"] = [given.get("question", questions[0]), *given.get("wordings", questions[1:])]
    if "sources" in given:
        fields["cited"] = finder.cite_all([NamedSource(**one) for one in given["sources"]], given.get("text", text))
    if "inherits" in given:
        fields["inherits"] = finder.inherited(list(map(source_name, given["inherits"])))
    return fields
