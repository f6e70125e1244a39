"""How a source is doing, for its page, the API and the command."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from search.connectors import registry, sync_documents
from search.connectors.models import Source
from search.models import Document, Job

FAULTS_LISTED = 20


@dataclass(frozen=True)
class Fault:
    name: str
    error: str


@dataclass(frozen=True)
class Report:
    source: Source
    documents: int
    waiting: int  # to be read and indexed
    failed: int
    faults: list[Fault]  # the first of those

    @property
    def unlisted(self) -> int:
        return self.failed - len(self.faults)


def report(source: Source) -> Report:
    jobs, entries = sync_documents.jobs_of(source), source.entries.exclude(problem=None).defer("links").order_by("name")
    failed = jobs.filter(status=Job.Status.FAILED).order_by("source")
    faults = [Fault(entry.name, entry.error) for entry in entries[:FAULTS_LISTED]]
    faults += [Fault(job.source, job.error) for job in failed[: FAULTS_LISTED - len(faults)]]
    waiting = jobs.filter(status__in=Job.PENDING).count()
    documents = sync_documents.documents_of(source).filter(withdrawn=None).count()
    return Report(source, documents, waiting, entries.count() + failed.count(), faults)


def vanished_documents(source: Source) -> QuerySet[Document]:
    """Their entries are gone, so they are known by their names."""
    prefix = registry.by_kind(source.kind).name_prefix(source.location)
    named = Q(source__startswith=prefix) | Q(origin__startswith=prefix)
    return source.collection.documents.filter(named, withdrawal=Document.Withdrawal.VANISHED)
