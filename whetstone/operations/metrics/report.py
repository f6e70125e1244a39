"""Prometheus collector: the totals, and gauges that are read from the database and the broker at each scrape."""

from collections import defaultdict
from collections.abc import Iterator

from django.db import connection
from django.db.models import Count, Min, QuerySet, Sum
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from feedback.models import Event, Training
from search.connectors.models import Source
from search.messages import Problem
from search.models import Collection, Document, Index, Job
from whetstone.operations.metrics import totals
from whetstone.operations.models import Sample
from whetstone.runtime import broker


class MetricsCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        totals.flush()
        stored: dict[str, dict[tuple[str, ...], float]] = defaultdict(dict)
        for name, labels, value in Sample.objects.order_by("name", "labels").values_list("name", "labels", "value"):
            stored[name][tuple(labels)] = value
        yield from (metric.family(stored[metric.name]) for metric in totals.COUNTED)
        yield from (Gauge(moment.name, moment.help, moment.last()) for moment in (totals.SWEEP, totals.BACKUP))
        yield from _contents()
        yield from _work()


def _contents() -> Iterator[Metric]:
    passages = Index.objects.filter(state=Index.State.LIVE).aggregate(all=Sum("passage_count"))["all"]
    yield Gauge("whetstone_collections", "Collections.", Collection.objects.count())
    yield Gauge(
        "whetstone_documents",
        "Documents that can be searched.",
        Document.objects.searchable().filter(web_result=None).count(),
    )
    yield Gauge("whetstone_passages", "Passages in live indexes.", passages or 0)
    yield Gauge("whetstone_feedback_events", "Events in the feedback log.", Event.objects.count())
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database())")
        yield Gauge("whetstone_database_bytes", "The size of the database.", cursor.fetchone()[0])


def _work() -> Iterator[Metric]:
    yield _by_status("whetstone_ingestion_jobs", "Documents on their way in.", Job.objects.all(), Job.Status.values)
    yield _by_status("whetstone_trainings", "Trainings.", Training.objects.all(), Training.Status.values)
    failing = Source.objects.filter(paused=False, problem__isnull=False).count()
    yield Gauge("whetstone_failing_sources", "Sources whose latest sync failed.", failing)
    oldest = Job.objects.filter(status__in=Job.PENDING).aggregate(first=Min("created"))["first"]
    waited = (timezone.now() - oldest).total_seconds() if oldest else 0
    yield Gauge("whetstone_ingestion_wait_seconds", "The age of the oldest document that is not in yet.", waited)
    try:
        waiting = broker.queue_length()
    except Problem:
        waiting = None
    yield Gauge("whetstone_broker_up", "1 if the broker answers.", waiting is not None)
    if waiting is not None:
        yield Gauge("whetstone_broker_messages", "Messages that no worker has taken.", waiting)


def _by_status(name: str, about: str, rows: QuerySet[Job] | QuerySet[Training], statuses: list[str]) -> Metric:
    counts, gauge = (
        dict(rows.order_by().values_list("status").annotate(Count("pk"))),
        Gauge(name, about, labels=["status"]),
    )
    for status in statuses:
        gauge.add_metric([status], counts.get(status, 0))
    return gauge
