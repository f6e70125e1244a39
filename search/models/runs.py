import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from pydantic import TypeAdapter

from search.models.collections import Collection
from search.pipeline.types import Filters, Record

_RECORD = TypeAdapter(Record)
_FILTERS = TypeAdapter(Filters)


class Run(models.Model):
    """One search. Once it has ended, only the deletion of a document that it quotes changes it."""

    class Status(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="runs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="runs")
    visitor = models.CharField(max_length=64, blank=True)  # stands for a browser that is not signed in
    session = models.CharField(max_length=64)
    previous = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")  # the run that it follows up
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    question = models.TextField()
    depth = models.CharField(max_length=4)
    limit = models.PositiveSmallIntegerField()
    learn = models.BooleanField(default=True)
    filter_data = models.JSONField(default=dict)
    release = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING)
    record_data = models.JSONField(default=dict)
    documents = ArrayField(models.BigIntegerField(), default=list)  # whose text the record holds
    created = models.DateTimeField(auto_now_add=True)
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-created"]
        indexes = [
            models.Index(fields=["user", "-created"], name="run_history"),
            models.Index(fields=["session"], name="run_session"),
            models.Index(fields=["visitor"], condition=models.Q(user=None), name="run_visitor"),
            models.Index(fields=["updated"], condition=models.Q(status="running"), name="run_running"),
            GinIndex(fields=["documents"], name="run_documents"),
        ]

    def __str__(self) -> str:
        return self.question

    @property
    def record(self) -> Record:
        """Decoded on each access."""
        return _RECORD.validate_python(self.record_data)

    @record.setter
    def record(self, record: Record) -> None:
        self.record_data = _RECORD.dump_python(record, mode="json")
        self.documents = sorted(record.documents)

    @property
    def filters(self) -> Filters:
        return _FILTERS.validate_python(self.filter_data)

    @filters.setter
    def filters(self, filters: Filters) -> None:
        self.filter_data = _FILTERS.dump_python(filters, mode="json", exclude_defaults=True)
