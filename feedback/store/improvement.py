"""Whether a template's preview is likely a better answer: a surer one, or one that covers a side that was missing."""

from search.core.record import Record
from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Run

_SURER = Message(_("It finds an answer where this one is unsure."))
_FULLER = Message(_("It covers something that this answer leaves out."))


def improvement(run: Run, after: Record) -> Message | None:
    before = run.record
    if after.abstained or after.answer == before.answer:
        return None
    if after.confidence == "high" and (before.abstained or before.confidence == "low"):
        return _SURER
    return _FULLER if {passage.id for passage in after.cited} - {passage.id for passage in before.cited} else None
