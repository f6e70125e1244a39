"""Whether an earlier answer still says what its sources say."""

from search.core.answer import UNSUPPORTED
from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Document, Run

_CHANGED = _("“%(name)s” has changed since this answer, which may be out of date. Ask again.")


def notices(run: Run) -> list[Message]:
    """The run's own notices that still hold, and one for each source whose cited passage is not in it any more."""
    record = run.record
    cited = {citation.passage for sentence in record.sentences for citation in sentence.citations}
    passages = [item.passage for item in record.evidence or () if item.passage.id in cited and not item.deleted]
    replaced = Document.objects.filter(pk__in={passage.document for passage in passages}, updated__gt=run.created)
    changed = [
        document
        for document in replaced.only("source", "title", "text").order_by("pk")
        if any(passage.document == document.pk and passage.text not in document.text for passage in passages)
    ]
    is_mended = record.written is not None and not any(sentence.unsupported for sentence in record.sentences)
    own = (notice for notice in record.notices if not (is_mended and notice == UNSUPPORTED))
    return [*own, *(Message(_CHANGED, {"name": document.name}) for document in changed)]
