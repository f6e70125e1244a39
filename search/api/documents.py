import json
from collections.abc import Mapping
from typing import Any

from django.core import exceptions as django
from django.core.files.uploadedfile import UploadedFile
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ParseError, ValidationError
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from search import access, limits
from search.api import idempotency
from search.api.errors import TooLarge
from search.api.requests import Page, current_user, paged, paginate, valid
from search.api.restrictions import RestrictedTo
from search.ingest import actions, intake
from search.messages import Message, gettext_noop
from search.models import Job, Role
from search.models.documents import source_name
from search.models.restrictions import annotate_restricted
from search.restrictions.audience import Audience

_MISRESTRICTED = Message(gettext_noop("Give `restricted_to` as an object with lists of `users` and `groups`."))


def _notes() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(), source="unread_notes", help_text="What could not be read of its file."
    )


class NewDocument(serializers.Serializer[Any]):
    source = serializers.CharField(help_text="Identifies the document. The same source replaces it.")  # type: ignore[assignment]
    title = serializers.CharField(required=False)
    text = serializers.CharField()
    date = serializers.DateField(required=False)
    url = serializers.URLField(required=False)
    restricted_to = RestrictedTo(required=False, help_text="Left out, any earlier restriction stays.")


class Upload(serializers.Serializer[Any]):
    file = serializers.FileField()
    source = serializers.CharField(required=False, help_text="The file's name, if not given.")  # type: ignore[assignment]
    url = serializers.URLField(required=False)
    restricted_to = serializers.CharField(required=False, help_text='As JSON, such as {"groups": ["legal"]}.')


class JobState(serializers.Serializer[Any]):
    id = serializers.IntegerField(allow_null=True)
    source = serializers.CharField()  # type: ignore[assignment]
    status = serializers.ChoiceField(Job.Status.values)
    progress = serializers.IntegerField(help_text="Per cent.")
    replaces = serializers.BooleanField(help_text="The collection already had this source.")
    embedded = serializers.IntegerField(help_text="Passages that were new or changed.")
    error = serializers.CharField()
    unread = _notes()


class Accepted(serializers.Serializer[Any]):
    jobs = JobState(many=True)


class DocumentSummary(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    source = serializers.CharField()  # type: ignore[assignment]
    title = serializers.CharField()
    url = serializers.CharField()
    date = serializers.DateField(allow_null=True)
    characters = serializers.IntegerField()
    updated = serializers.DateTimeField()
    restricted = serializers.BooleanField(help_text="Only some of the collection's readers may see it.")
    origin = serializers.CharField(help_text="The source of the archive, mail or JSONL file that it came in, if any.")
    unread = _notes()


class DocumentDetail(DocumentSummary):
    text = serializers.CharField()


class WithdrawnDocument(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    source = serializers.CharField()  # type: ignore[assignment]
    title = serializers.CharField()
    withdrawn = serializers.DateTimeField()
    reason = serializers.CharField(source="withdrawal", help_text="`vanished` or `unreadable`.")
    expires = serializers.DateTimeField(allow_null=True, help_text="When it is deleted, unless it comes back.")


class DocumentQuery(Page):
    source = serializers.CharField(required=False, help_text="Only the document with this source.")  # type: ignore[assignment]


class DeletionQuery(serializers.Serializer[Any]):
    source = serializers.CharField(help_text="Of a document, an archive, a mail or a JSONL file.")  # type: ignore[assignment]


class JobQuery(Page):
    status = serializers.ChoiceField(Job.Status.values, required=False)


class Documents(APIView):
    parser_classes = [JSONParser, MultiPartParser]

    @extend_schema(operation_id="list_documents", parameters=[DocumentQuery], responses=paged(DocumentSummary))
    def get(self, request: Request, slug: str) -> Response:
        """The documents that can be searched."""
        collection = access.collection(request.user, slug)
        documents = (
            annotate_restricted(access.documents(request.user, collection), collection)
            .defer("text", "layout")
            .order_by("source")
        )
        if source := valid(DocumentQuery, request.query_params).get("source"):
            documents = documents.filter(source=source_name(source))
        return paginate(request, documents, DocumentSummary)

    @extend_schema(
        request={"application/json": NewDocument(many=True), "multipart/form-data": Upload},
        parameters=[idempotency.HEADER],
        responses={202: Accepted},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add or replace documents. Each gets a job, in the order sent; a bad one fails alone."""
        collection = access.collection(request.user, slug, Role.CONTRIBUTOR)

        def submit() -> Any:
            jobs, sender = _jobs(request), current_user(request)
            given = [request.POST] * len(jobs) if request.FILES else request.data
            audiences = [_audience(job, fields) for job, fields in zip(jobs, given, strict=True)]
            return Accepted({"jobs": actions.submit(collection, jobs, sender, audiences)}).data

        return Response(idempotency.once(request, submit), 202)

    @extend_schema(operation_id="delete_by_source", parameters=[DeletionQuery], responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Delete a document, or a file with all the documents that came in it."""
        collection = access.collection(request.user, slug, Role.CONTRIBUTOR)
        source = source_name(valid(DeletionQuery, request.query_params)["source"])
        if not (source and actions.delete_named(collection, source, current_user(request))):
            raise NotFound("There is no document or file with that source.")
        return Response(status=204)


def _jobs(request: Request) -> list[Job]:
    data: Any = request.data
    files: list[UploadedFile] = request.FILES.getlist("file")
    if files:
        source, url = (request.POST.get(name, "") for name in ("source", "url"))
        if len(files) > 1 and (source or url):
            raise ValidationError({"source": ["A source or url can go with one file only."]})
        return [intake.from_file(file, source, url) for file in files]
    if not isinstance(data, list):
        raise ParseError("Send a JSON list of documents, or a file in the multipart field `file`.")
    if len(data) > limits.DOCUMENTS_PER_REQUEST:
        raise TooLarge(f"Send at most {limits.DOCUMENTS_PER_REQUEST:,} documents at a time.")
    return [intake.from_record(record, f"(item {number})") for number, record in enumerate(data, 1)]


def _audience(job: Job, fields: Any) -> Audience | None:
    """A restriction that cannot be understood fails its document, which would otherwise go in for all to see."""
    named = [name for name in fields if name.lower().startswith("restrict")] if isinstance(fields, Mapping) else []
    if not named or (named == ["restricted_to"] and fields["restricted_to"] is None):
        return None
    why = _MISRESTRICTED
    try:
        if named == ["restricted_to"]:
            given = fields["restricted_to"]
            return Audience.named(**valid(RestrictedTo, json.loads(given) if isinstance(given, str) else given))
    except django.ValidationError as error:
        why = Message("%(why)s", {"why": error.messages[0]})
    except (ValidationError, ValueError, RecursionError):
        pass
    job.fail(why)
    return Audience()


class OneDocument(APIView):
    @extend_schema(responses=DocumentDetail)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """A document, with the text that was read from it."""
        document = access.document(request.user, slug, id)
        same = annotate_restricted(document.collection.documents.filter(pk=id), document.collection)
        return Response(DocumentDetail(get_object_or_404(same)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Delete it at once from search and from old runs. A mail's attachments go with it."""
        collection = access.collection(request.user, slug, Role.CONTRIBUTOR)
        withdrawn = access.withdrawn(request.user, collection).filter(pk=id).first()
        document = withdrawn or access.document(request.user, slug, id)
        actions.delete_named(collection, document.source, current_user(request))
        return Response(status=204)


class WithdrawnDocuments(APIView):
    @extend_schema(operation_id="list_withdrawn_documents", parameters=[Page], responses=paged(WithdrawnDocument))
    def get(self, request: Request, slug: str) -> Response:
        """The documents that left search because their files are gone or cannot be read."""
        collection = access.collection(request.user, slug, Role.CONTRIBUTOR)
        documents = access.withdrawn(request.user, collection).defer("text", "layout").order_by("source")
        return paginate(request, documents, WithdrawnDocument)


class Jobs(APIView):
    @extend_schema(parameters=[JobQuery], responses=paged(JobState))
    def get(self, request: Request, slug: str) -> Response:
        """Ingestion jobs, newest first. Those that succeeded are listed for a day."""
        collection = access.collection(request.user, slug, Role.CONTRIBUTOR)
        jobs = access.jobs(request.user, collection).defer("text", "layout").order_by("-pk")
        if status := valid(JobQuery, request.query_params).get("status"):
            jobs = jobs.filter(status=status)
        return paginate(request, jobs, JobState)


class OneJob(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Cancel a job, or clear an ended one from the list."""
        collection = access.collection(request.user, slug, Role.CONTRIBUTOR)
        if not (job := access.jobs(request.user, collection).filter(pk=id)).exists():
            raise NotFound("There is no such job.")
        actions.dismiss(collection, job)
        return Response(status=204)


class JobRetry(APIView):
    @extend_schema(request=None, parameters=[idempotency.HEADER], responses={202: JobState})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Queue a failed job again."""
        collection = access.collection(request.user, slug, Role.CONTRIBUTOR)

        def retry() -> Any:
            if not (job := access.jobs(request.user, collection).filter(pk=id)).exists():
                raise NotFound("There is no such job.")
            if not actions.retry(collection, job):
                raise ParseError("This job has not failed, or was refused on arrival: send the document again.")
            return JobState(job.get()).data

        return Response(idempotency.once(request, retry), 202)
