"""Documents on their way in, as the progress panel shows them."""

from dataclasses import dataclass

from django.db.models import Case, Exists, OuterRef, Q, When

from search import access
from search.ingest import queue
from search.models import Collection, Job

LISTED = 8
FAILURES_LISTED = 50


@dataclass(frozen=True)
class Activity:
    progress: queue.Progress
    jobs: list[Job]
    failures: list[Job]
    unlisted: int

    @property
    def total(self) -> int:
        return self.progress.batch_done + self.progress.waiting


def activity(user: access.Viewer, collection: Collection, *, watched: bool) -> Activity:
    """Jobs that went well are listed only for someone who was watching them."""
    progress = queue.progress(collection)
    rows = access.jobs(user, collection).defer("text", "layout")
    urgency = Case(
        When(status__in=[Job.Status.READING, Job.Status.INDEXING], then=0),
        When(~Q(unread=[]), status=Job.Status.DONE, then=2),
        When(status=Job.Status.DONE, then=3),
        default=1,
    )
    shown = watched or progress.waiting
    jobs = list(rows.exclude(status=Job.Status.FAILED).order_by(urgency, "-pk")[:LISTED]) if shown else []
    outdated = collection.documents.withdrawn().filter(source=OuterRef("source"))
    failed = rows.filter(status=Job.Status.FAILED).annotate(kept=~Q(file="", text=""), withdrew=Exists(outdated))
    failures: list[Job] = list(failed.order_by("-pk")[:FAILURES_LISTED])
    total = progress.failed + (progress.waiting + progress.done if shown else 0)
    return Activity(progress, sorted(jobs, key=lambda job: job.pk), failures, max(0, total - len(jobs) - len(failures)))
