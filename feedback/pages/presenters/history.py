"""A run's versions, numbered."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from feedback.debug import versions
from feedback.pages.presenters import words
from search.models import Run


@dataclass(frozen=True)
class Version:
    number: int
    run: Run
    summary: str
    branched_from: int | None  # its parent's number, unless that is the one before


def history(known: Sequence[Run]) -> list[Version]:
    numbers = {run.pk: number for number, run in enumerate(known, 1)}
    rows = []
    for number, run in enumerate(known, 1):
        parent = numbers.get(run.parent_id) if run.parent_id else None
        made, undone = versions.edit_changes(known[parent - 1] if parent else None, run)
        done = [": ".join(words.describe_edit(applied)) for applied in made or undone]
        summary = Truncator("; ".join(done)).chars(90) or _("First answer")
        if undone and not made:
            summary = _("Undid “%(edit)s”") % {"edit": summary}
        rows.append(Version(number, run, summary, parent if parent != number - 1 else None))
    return rows
