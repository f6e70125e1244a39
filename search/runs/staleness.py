"""Whether an earlier answer still says what its sources say."""

import datetime

from django.db.models import Max

from search import plugins, table_cache
from search.core.answer import UNSUPPORTED
from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Document, Run

_CHANGED = _("“%(name)s” has changed since this answer, which may be out of date. Ask again.")


def notices(run: Run) -> list[Message]:
    return [*standing_notices(run), *cautions(run)]


def standing_notices(run: Run) -> list[Message]:
    """The run's own that still hold."""
    record = run.record
    is_mended = record.written is not None and not any(sentence.unsupported for sentence in record.sentences)
    return [notice for notice in record.notices if not (is_mended and notice == UNSUPPORTED)]


def cautions(run: Run) -> list[Message]:
    """One for each source whose cited passage is not in it any more, and the plug-ins' own."""
    changes = (Message(_CHANGED, {"name": document.name}) for document in _changed_sources(run))
    return [*changes, *plugins.cautions(run)]


def _changed_sources(run: Run) -> list[Document]:
    if not (latest := _latest_change()) or latest <= run.created:
        return []
    deleted = {item.passage.id for item in run.record.evidence or () if item.deleted}
    passages = [passage for passage in run.record.cited if passage.id not in deleted]
    replaced = Document.objects.filter(pk__in={passage.document for passage in passages}, updated__gt=run.created)
    return [
        document
        for document in replaced.only("source", "title", "text").order_by("pk")
        if any(passage.document == document.pk and passage.text not in document.text for passage in passages)
    ]


@table_cache.cached(Document)
def _latest_change() -> datetime.datetime | None:
    return Document.objects.aggregate(latest=Max("updated"))["latest"]
