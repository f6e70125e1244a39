import uuid
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone
from pydantic import TypeAdapter

from search import table_cache
from search.core.question import Filters, Style
from search.core.record import Record
from search.core.redaction_rules import Policy, redact
from search.models import packed_records
from search.models.collections import Collection, readable_by
from search.models.documents import Document
from search.models.indexes import Passage
from search.models.packed_records import Words
from search.models.restrictions import hidden_from, hidden_in_each

_RECORD = TypeAdapter(Record)
_FILTERS = TypeAdapter(Filters)
_STYLE = TypeAdapter(Style)
_words = table_cache.TableCache[int, Words](Document, capacity=2_000)


def homes_of(documents: Iterable[int]) -> dict[int, int]:
    """The collection of each document that still exists."""
    return dict(Document.objects.filter(pk__in=list(documents)).values_list("pk", "collection"))


def _words_for(runs: Sequence["Run"]) -> dict[int, Words]:
    return _words.get_many({pk for run in runs for pk in packed_records.references(run.record_data)}, _load_words)


def _load_words(passages: list[int]) -> dict[int, Words]:
    rows = Passage.objects.filter(pk__in=passages).values_list("pk", "text", "context")
    return {pk: Words(text, context) for pk, text, context in rows}


class Run(models.Model):
    """One search. Once it has ended, only the deletion of a document that it quotes changes it.

    A federated run searches several `collections`, and is filed under the `collection` that its answer cites first. It
    never has `learn`, which keeps it from all that reads one collection's runs. Its projections are learned from.
    """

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
    family = models.UUIDField(default=uuid.uuid4)  # shared by a run and all its corrected versions
    submission = models.CharField(max_length=64, blank=True)  # a digest of the edits that made it, to know a repeat
    question = models.TextField()
    depth = models.CharField(max_length=4)
    limit = models.PositiveSmallIntegerField()
    learn = models.BooleanField(default=True)
    collections = ArrayField(models.BigIntegerField(), default=list, db_default=[])  # ids, if it is federated
    projected = models.BooleanField(default=False, db_default=False)  # it is federated, and not private
    web = models.BooleanField(default=False, db_default=False)  # it is federated, and its asker chose the web too
    origin = models.ForeignKey("self", models.SET_NULL, null=True, related_name="projections")  # a federated run
    filter_data = models.JSONField(default=dict)
    filters_carry = models.BooleanField(default=False)  # they come from an edit, so follow-ups keep them
    style_data = models.JSONField(default=dict)
    release = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.RUNNING)
    record_data = models.JSONField(default=dict)
    record_numbers = models.BinaryField(default=b"", db_default=b"")  # the rest of a packed record
    documents = ArrayField(models.BigIntegerField(), default=list)  # whose text the record holds
    passages = ArrayField(models.BigIntegerField(), default=list, db_default=[])  # whose rows the record refers to
    created = models.DateTimeField(default=timezone.now, editable=False)
    updated = models.DateTimeField(auto_now=True)

    RECORD_FIELDS = ("record_data", "record_numbers", "documents", "passages")  # which are saved together

    _decoded: tuple[object, Record] | None = None  # the record, and the JSON that it stands for
    _homes: tuple[object, dict[int, int]] | None = None
    _searched: tuple[int | None, list[Collection]] | None = None  # with the reader that it is for

    class Meta:
        ordering = ["-created"]
        indexes = [
            models.Index(fields=["user", "-created"], name="run_history"),
            models.Index(fields=["created"], name="run_created"),
            models.Index(fields=["session"], name="run_session"),
            models.Index(fields=["family"], name="run_family"),
            models.Index(fields=["visitor"], condition=models.Q(user=None), name="run_visitor"),
            models.Index(fields=["updated"], condition=models.Q(status="running"), name="run_running"),
            GinIndex(fields=["documents"], name="run_documents"),
        ]

    def __str__(self) -> str:
        return self.question

    @cached_property
    def reader(self) -> int | None:
        """Its asker, unless `access` has opened it for someone else."""
        return self.user_id

    @cached_property
    def hidden(self) -> frozenset[int]:
        """The documents that its reader may not see."""
        if not self.is_federated:
            return hidden_from(self.reader, self.collection_id)
        return self.hidden_among([collection.pk for collection in self.searched])

    def hidden_among(self, readable: list[int]) -> frozenset[int]:
        """Of a federated run whose reader may search only those collections."""
        closed = frozenset(document for document, home in self.homes.items() if home not in readable)
        return closed.union(*hidden_in_each(self.reader, readable).values())

    @property
    def is_new(self) -> bool:
        """It has no row yet."""
        return self._state.adding

    @property
    def is_federated(self) -> bool:
        return bool(self.collections)

    @property
    def is_private(self) -> bool:
        return not (self.learn or self.projected)

    @property
    def searched(self) -> list[Collection]:
        """Those of its collections that its reader may search. They are remembered until `forget_searched`."""
        if not self.is_federated:
            return [self.collection]
        if self._searched is None or self._searched[0] != self.reader:
            readable = Collection.objects.filter(readable_by(self.reader), pk__in=self.collections)
            self._searched = self.reader, list(readable.select_related("owner"))
        return self._searched[1]

    def forget_searched(self) -> None:
        """Before a check of access, since a role may have been lost meanwhile."""
        self._searched = None

    @property
    def homes(self) -> dict[int, int]:
        """The collection of each of its documents."""
        if self._homes is None or self._homes[0] != self.documents:
            self._homes = self.documents, homes_of(self.documents)
        return self._homes[1]

    def collection_by_document(self) -> dict[int, Collection]:
        """For those of its documents whose collection its reader may search."""
        if not self.is_federated:
            return dict.fromkeys(self.documents, self.collection)
        searched = {collection.pk: collection for collection in self.searched}
        return {document: searched[home] for document, home in self.homes.items() if home in searched}

    @property
    def record(self) -> Record:
        if self._decoded is None or self._decoded[0] is not self.record_data:
            self._decoded = self.record_data, self._unpacked(_words_for([self]))
        return self._decoded[1]

    @record.setter
    def record(self, record: Record) -> None:
        self.record_data = _RECORD.dump_python(record, mode="json")
        self._decoded = self.record_data, record
        self.documents = sorted(record.documents)

    def pack(self, record: Record, referenced: Set[int]) -> None:
        """Set the record, in the form that refers to those passages' rows. They must be locked until it is saved."""
        self.record = record
        self.record_data, self.record_numbers = packed_records.pack(self.record_data, referenced)
        self.passages = sorted(referenced)
        self._decoded = self.record_data, record

    def save_redacted(self, record: Record, *other_fields: str) -> None:
        """Of a locked run. It goes on referring to the passages that the record has unchanged."""
        before, after = ({item.passage for item in one.evidence or ()} for one in (self.record, record))
        self.pack(record, {passage.id for passage in before & after}.intersection(self.passages))
        self.save(update_fields=[*self.RECORD_FIELDS, "updated", *other_fields])

    @staticmethod
    def unpack(runs: Sequence["Run"]) -> None:
        """Read their records with one query. Otherwise each takes its own."""
        words = _words_for(runs)
        for run in runs:
            run._decoded = run.record_data, run._unpacked(words)

    def _unpacked(self, words: Mapping[int, Words]) -> Record:
        """A passage is missing only if its document, or this run, has been deleted since the run was read."""
        documents = packed_records.references(self.record_data)
        own = {pk: words.get(pk, Words("", "")) for pk in documents}
        whole = packed_records.unpack(self.record_data, bytes(self.record_numbers), own)
        record, gone = _RECORD.validate_python(whole), {documents[pk] for pk in documents if pk not in words}
        return redact(record, Policy(self.question, gone, restricted=True)) if gone else record

    @property
    def filters(self) -> Filters:
        return _FILTERS.validate_python(self.filter_data)

    @filters.setter
    def filters(self, filters: Filters) -> None:
        self.filter_data = _FILTERS.dump_python(filters, mode="json", exclude_defaults=True)

    @property
    def style(self) -> Style:
        return _STYLE.validate_python(self.style_data)

    @style.setter
    def style(self, style: Style) -> None:
        self.style_data = _STYLE.dump_python(style, mode="json", exclude_defaults=True)
