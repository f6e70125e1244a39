import unicodedata
import uuid
from datetime import datetime, timedelta
from pathlib import PurePosixPath

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from search import limits
from search.core.layout import Part
from search.messages import Message
from search.models.collections import Collection
from search.models.problems import ProblemMixin
from search.text.strings import clean

GRACE_PERIOD = timedelta(days=30)  # for which a document that vanished from its source can come back
SUSPICION_PERIOD = timedelta(days=1)  # after a departure, in which anything unknown that arrives may be the same thing
_BY_PREFIX = ["int8_ops", "varchar_pattern_ops"]


def source_name(source: str) -> str:
    """One spelling for a name, whichever system typed it."""
    return unicodedata.normalize("NFC", clean(source)).strip()


def stored_name(content: "Content", name: str) -> str:
    """Nothing that a user typed becomes part of a path."""
    key = uuid.uuid4().hex
    return f"documents/{key[:2]}/{key}"


class Content(models.Model):
    """A document's content, both while it waits in a job and once it can be searched."""

    source = models.CharField(max_length=limits.SOURCE_CHARS)
    origin = models.CharField(max_length=limits.SOURCE_CHARS, blank=True)  # the JSONL file, archive or mail it is in
    title = models.CharField(max_length=limits.TITLE_CHARS, blank=True)
    url = models.CharField(max_length=limits.URL_CHARS, blank=True)
    date = models.DateField(null=True, blank=True)
    file = models.FileField(upload_to=stored_name, blank=True)  # the original, if it came as a file
    filename = models.CharField(max_length=limits.SOURCE_CHARS, blank=True)
    charset = models.CharField(max_length=40, blank=True)  # the codec that was declared for the file, if any
    text = models.TextField(blank=True)
    layout = models.JSONField(default=list)  # the blocks of `text`
    characters = models.PositiveIntegerField(default=0)
    foreign = models.FloatField(default=0)  # the share of it that is not English
    unread = models.JSONField(default=list)  # messages on what its file shows and its text lacks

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

    @property
    def unread_notes(self) -> list[str]:
        return [Message(**message).translated() for message in self.unread]


class DocumentQuerySet(models.QuerySet["Document"]):
    def searchable(self) -> "DocumentQuerySet":
        return self.filter(withdrawn=None)

    def withdrawn(self) -> "DocumentQuerySet":
        return self.filter(withdrawn__isnull=False)


class Document(Content):
    """An indexed document. It keeps its id when its content is replaced.

    A withdrawn one is hidden from everyone, but keeps its passages, feedback and citations for when it comes back.
    """

    class Withdrawal(models.TextChoices):
        VANISHED = "vanished", _("Gone from its source")
        UNREADABLE = "unreadable", _("Its new version could not be read")

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="documents")
    updated = models.DateTimeField(auto_now=True)
    withdrawn = models.DateTimeField(null=True, blank=True)
    withdrawal = models.CharField(max_length=10, choices=Withdrawal, blank=True)
    reread_attempts = models.PositiveSmallIntegerField(default=0)  # left; a migration sets it when a parser changes

    objects = DocumentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "source"], name="one_document_a_source")]
        indexes = [
            models.Index(fields=["collection", "origin"], name="document_origin", opclasses=_BY_PREFIX),
            models.Index(fields=["collection", "source"], name="document_source", opclasses=_BY_PREFIX),
            models.Index(fields=["collection", "date"], name="document_date", include=["id"]),
            models.Index(fields=["updated"], name="document_updated"),
            models.Index(fields=["collection"], name="document_withdrawn", condition=models.Q(withdrawn__isnull=False)),
            models.Index(fields=["collection"], name="document_to_reread", condition=models.Q(reread_attempts__gt=0)),
        ]

    def __str__(self) -> str:
        return self.source

    @property
    def expires(self) -> datetime | None:
        return self.withdrawn + GRACE_PERIOD if self.withdrawn and self.withdrawal == self.Withdrawal.VANISHED else None


class Fingerprint(models.Model):
    """A sample of a document's shingles, by which its text is recognised under another name."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="fingerprint")
    shingles = models.BinaryField()

    def __str__(self) -> str:
        return f"Fingerprint of {self.pk}"


class PassageAlias(models.Model):
    """What a passage became when its file was read again. Feedback names passages by their words."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="aliases")
    former = models.TextField()
    current = models.TextField()

    def __str__(self) -> str:
        return self.current[:60]


class Job(Content, ProblemMixin):
    """A document on its way in. An earlier version of it stays searchable until this one is, or has failed."""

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
    size = models.PositiveBigIntegerField(default=0)  # of its file, in bytes
    earlier = models.BooleanField(default=False)  # it was done before the latest batch of jobs began
    progress = models.PositiveSmallIntegerField(default=0)  # per cent
    embedded = models.PositiveIntegerField(default=0)  # passages that were new or changed
    interruptions = models.PositiveSmallIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "source"], name="one_job_a_source")]
        indexes = [models.Index(fields=["collection", "status", "id"], name="job_queue")]

    def __str__(self) -> str:
        return f"{self.source} ({self.status})"

    def fail(self, why: Message) -> None:
        self.status, self.problem = self.Status.FAILED, why.to_json()
