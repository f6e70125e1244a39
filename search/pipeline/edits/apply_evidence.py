"""What edits do to ranked evidence.

They are replayed in order on one list, in which the cut-off line is an element like any other. So each position means
what it did when its edit was made, and of two edits that disagree the later one wins.
"""

from collections.abc import Sequence
from dataclasses import replace

from search.core import edits as v
from search.core.evidence import Evidence
from search.core.question import Filters
from search.core.record import AppliedEdit

_CUTOFF = -1  # among the ids of passages


def bearing_on_evidence(edits: Sequence[AppliedEdit]) -> list[AppliedEdit]:
    """A written answer pins what it cites."""
    return [applied for applied in edits if isinstance(applied.edit, v.EvidenceEdit | v.WriteAnswer)]


def grades(edits: Sequence[AppliedEdit]) -> dict[int, int]:
    return {
        applied.passage.id: applied.edit.grade
        for applied in edits
        if applied.passage and isinstance(applied.edit, v.Label)
    }


def dismissed(edits: Sequence[AppliedEdit]) -> set[int]:
    """Passages whose latest edit was to exclude them or to call them irrelevant."""
    latest = {
        passage.id: applied.edit
        for applied in edits
        if isinstance(applied.edit, v.PassageEdit | v.WriteAnswer)
        for passage in applied.passages
    }
    return {pk for pk, edit in latest.items() if isinstance(edit, v.Exclude) or getattr(edit, "grade", None) == 0}


def apply_edits(ranked: Sequence[Evidence], edits: Sequence[AppliedEdit], limit: int) -> list[Evidence]:
    """The listed evidence. In `ranked`, the line comes after the last passage that is `kept`."""
    items = {item.passage.id: item for item in ranked}
    order, filters = list(items), Filters()
    order.insert(max((at + 1 for at, item in enumerate(ranked) if item.kept), default=0), _CUTOFF)
    for applied in edits:
        edit = applied.edit
        if isinstance(edit, v.Cut):
            order.remove(_CUTOFF)
            order.insert(edit.position, _CUTOFF)
        elif isinstance(edit, v.Filter):  # the search obeys it already, but a passage pinned from elsewhere does not
            filters = replace(filters, **edit.given)
            retrieved = {item.passage.id for item in ranked}
            order = [pk for pk in order if pk == _CUTOFF or pk in retrieved or filters.allows(items[pk].passage)]
        elif isinstance(edit, v.PassageEdit) and applied.passage:
            items.setdefault(applied.passage.id, Evidence(applied.passage, 0.0))
            _place(applied.passage.id, edit, order, items)
        elif isinstance(edit, v.WriteAnswer):
            for passage in applied.sources:
                items.setdefault(passage.id, Evidence(passage, 0.0))
                _place(passage.id, v.Pin(passage=passage.id), order, items)
    line = order.index(_CUTOFF)
    order.remove(_CUTOFF)
    room = max(limit, sum(items[pk].pinned for pk in order))
    while len(order) > room:
        del order[next(at for at in reversed(range(len(order))) if not items[order[at]].pinned)]
    return [replace(items[pk], kept=items[pk].pinned or at < line) for at, pk in enumerate(order)]


def _place(pk: int, edit: v.PassageEdit, order: list[int], items: dict[int, Evidence]) -> None:
    was = order.index(pk) if pk in order else len(order)
    above = was < order.index(_CUTOFF)
    order[:] = [other for other in order if other != pk]
    line, item = order.index(_CUTOFF), items[pk]
    top = next(at for at, other in enumerate(order) if other == _CUTOFF or not items[other].vouched)
    hopeful = replace(item, grade=item.grade or None)  # no longer called irrelevant
    match edit:
        case v.Pin() | v.Verify():
            items[pk] = replace(hopeful, pinned=True)
            order.insert(min(was, top), pk)
        case v.Label(grade=0):
            items[pk] = replace(item, grade=0, pinned=False, raised=False)
            order.append(pk)
        case v.Label(grade=grade):
            items[pk] = replace(item, grade=grade)
            order.insert(min(was, top if grade == 2 else line), pk)
        case v.MovePassage(position=position):
            stays_above = position < line or (position == line and (above or position == 0))
            for other in order[:1] if position == 0 else ():
                if other != _CUTOFF:
                    items[other] = replace(items[other], raised=False)
            items[pk] = replace(hopeful, raised=position == 0)
            order.insert(position if stays_above else position + 1, pk)
        case v.Exclude():
            items[pk] = replace(item, pinned=False, raised=False)
