import uuid
from pathlib import PurePosixPath

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from search import limits
from search.ingest.layout import Part
from search.messages import Message
from search.models.collections import Collection

_BY_PREFIX = ["int8_ops", "varchar_pattern_ops"]


def stored_name(content: "Content", name: str) -> str:
    """Nothing that a user typed becomes part of a path."""
    key = uuid.uuid4().hex
    return f"documents/{key[:2]}/{key}"


class Content(models.Model):
    """A document's content, both while it waits in a job and once it can be searched."""

    source = models.CharField(max_length=limits.SOURCE_CHARS)
    origin = models.CharField(max_length=limits.SOURCE_CHARS, blank=True)  # the JSONL file that it is a line of
    title = models.CharField(max_length=limits.TITLE_CHARS, blank=True)
    url = models.CharField(max_length=limits.URL_CHARS, blank=True)
    date = models.DateField(null=True, blank=True)
    file = models.FileField(upload_to=stored_name, blank=True)  # the original, if it came as a file
    filename = models.CharField(max_length=limits.SOURCE_CHARS, blank=True)
    text = models.TextField(blank=True)
    layout = models.JSONField(default=list)  # the blocks of `text`
    characters = models.PositiveIntegerField(default=0)
    foreign = models.FloatField(default=0)  # the share of it that is not English

    class Meta:
        abstract = True

    @property
    def name(self) -> str:
        return self.title or self.source

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.filename).suffix.lower()

    @property
    def parts(self) -> list[Part]:
        return [Part(*block) for block in self.layout]


class Document(Content):
    """A document that can be searched. It keeps its id when its content is replaced."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="documents")
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "source"], name="one_document_a_source")]
        indexes = [
            models.Index(fields=["collection", "origin"], name="document_origin", opclasses=_BY_PREFIX),
            models.Index(fields=["collection", "source"], name="document_source", opclasses=_BY_PREFIX),
        ]

    def __str__(self) -> str:
        return self.source


class Job(Content):
    """A document on its way in. An earlier version of it stays searchable until this one is."""

    class Status(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        READING = "reading", _("Reading")
        READ = "read", _("Waiting to be indexed")
        INDEXING = "indexing", _("Indexing")
        DONE = "done", _("Ready")
        FAILED = "failed", _("Failed")

    PENDING = (Status.QUEUED, Status.READING, Status.READ, Status.INDEXING)

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="jobs")
    sender = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    replaces = models.BooleanField(default=False)
    progress = models.PositiveSmallIntegerField(default=0)  # per cent
    embedded = models.PositiveIntegerField(default=0)  # passages that were new or changed
    interruptions = models.PositiveSmallIntegerField(default=0)
    problem = models.JSONField(null=True, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "source"], name="one_job_a_source")]
        indexes = [models.Index(fields=["collection", "status", "id"], name="job_queue")]

    def __str__(self) -> str:
        return f"{self.source} ({self.status})"

    def fail(self, why: Message) -> None:
        self.status, self.problem = self.Status.FAILED, why.to_json()

    @property
    def error(self) -> str:
        return Message(**self.problem).translated() if self.problem else ""

    @property
    def can_retry(self) -> bool:
        """Input that was refused on arrival was not kept."""
        return self.status == self.Status.FAILED and bool(self.file or self.text)
