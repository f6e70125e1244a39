"""Template instantiation: fill a template's slots, and turn its steps into the edits of one run."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from feedback.schemas.patterns import WHOLE, fill
from feedback.schemas.template_spec import AS_ASKED, SLOTTED, Step, TemplateSpec
from search import limits
from search.core import edits as v
from search.index.corpus import PostgresCorpus
from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Collection, Document, Run
from search.runs.editing import validate_edits

_GONE = _("Step %(n)s of the template was skipped: its passage is no longer in this collection.")
_NO_SOURCES = _("Step %(n)s of the template was skipped: this collection has none of its sources.")
_UNFIT = _("Step %(n)s of the template was skipped: it does not fit this answer.")


@dataclass(frozen=True)
class Instantiation:
    edits: list[v.Edit]
    skipped: list[Message]


def instantiate_template(spec: TemplateSpec, slots: Mapping[str, str], run: Run, origin: int | None) -> Instantiation:
    """Its sources are looked for in the collection that it was made in or, if that is not searched, in all that are."""
    assert run.record.plan
    homes = [each for each in run.searched if each.pk == origin] or run.searched
    slots = {**slots, WHOLE: run.record.plan.standalone}
    fit = Instantiation([], [])

    def take(number: int, *edits: Step) -> None:
        try:
            parsed = v.parse(list(edits))
            validate_edits(run, [*fit.edits, *parsed], "")
            fit.edits.extend(parsed)
        except v.Refused:
            fit.skipped.append(Message(_UNFIT, {"n": number}))

    # Later searches refer to earlier ones by number, so the plan is taken whole or not at all.
    if plan := list(_plan(spec.searches, slots, run)):
        take(1, *plan)
    for number, step in enumerate(spec.others, len(spec.searches) + 1):
        step = step | {field: fill(step[field], slots) for field in SLOTTED if field in step}
        if "passage" in step and not (step := step | {"passage": _passage(run, homes, **step["passage"])})["passage"]:
            fit.skipped.append(Message(_GONE, {"n": number}))
        elif (here := _with_sources_here(step, run, homes)) is None:
            fit.skipped.append(Message(_NO_SOURCES, {"n": number}))
        else:
            take(number, here)
    return fit


def _plan(searches: list[str], slots: Mapping[str, str], run: Run) -> Iterator[Step]:
    """The run's own later steps stay if its first search does and there is room."""
    record = run.record
    if not (searches and record.plan):
        return
    first, *later = record.plan.subqueries
    replaces = searches[0] != AS_ASKED or len(later) + len(searches) > limits.SUBQUERIES
    there = {} if replaces else {step.text: step.number for step in record.plan.subqueries}
    ever = [
        *(record.unedited.plan if record.unedited else record.plan).subqueries,
        *(e.subquery for e in record.edits if e.subquery),
    ]
    numbers, next_number = {"#1": first.number}, max(step.number for step in ever) + 1
    for at, search in enumerate(searches[1:], 2):
        numbers[f"#{at}"] = there.get(fill(search, slots)) or next_number
        if numbers[f"#{at}"] == next_number:
            next_number += 1

    def renumber(mark: re.Match[str]) -> str:
        return f"#{numbers[mark[0]]}" if mark[0] in numbers else mark[0]

    texts = [fill(re.sub("#[0-9]+", renumber, search), slots) for search in searches]
    if replaces:
        yield from ({"op": "remove_subquery", "subquery": step.id} for step in later)
    if searches[0] != AS_ASKED and texts[0] != first.text:
        yield {"op": "rewrite_subquery", "subquery": first.id, "text": texts[0]}
    added = zip(searches[1:], texts[1:], strict=True)
    yield from ({"op": "add_subquery", "text": text} for search, text in added if fill(search, slots) not in there)


def _with_sources_here(step: Step, run: Run, homes: Sequence[Collection]) -> Step | None:
    """Another collection's names must not get into this one's runs. None if that leaves nothing to do."""
    here = dict(step)
    for field in filter(step.get, ("sources", "exclude_sources")):
        here[field] = sorted({document.source for document in _documents(run, homes, step[field])})
        if not here[field]:
            del here[field]
    return here if len(here) > 1 and ("sources" in here) == ("sources" in step) else None


def _passage(run: Run, homes: Sequence[Collection], source: str, quote: str) -> int | None:
    for document in _documents(run, homes, [source]) if quote else ():
        index = next(each for each in homes if each.pk == document.collection_id).live_index()
        if index and (passage := PostgresCorpus(index).successor(document.pk, quote)):
            return passage
    return None


def _documents(run: Run, homes: Sequence[Collection], sources: list[str]) -> list[Document]:
    named = Document.objects.filter(collection__in=homes, source__in=sources).only("collection", "source")
    return [document for document in named.order_by("pk") if document.pk not in run.hidden]
