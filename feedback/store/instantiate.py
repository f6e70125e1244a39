"""Template instantiation: fill a template's slots, and turn its steps into the edits of one run."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from feedback.schemas.patterns import WHOLE, fill
from feedback.schemas.template_spec import AS_ASKED, SLOTTED, Step, TemplateSpec
from feedback.store.subjects import for_each_name, subjects_of
from search import limits
from search.core import edits as v
from search.index.corpus import PostgresCorpus
from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Collection, Document, Run
from search.runs.editing import validate_edits

_MARK = re.compile("#[0-9]+")
_GONE = _("Step %(n)s of the template was skipped: its passage is no longer in this collection.")
_NO_SOURCES = _("Step %(n)s of the template was skipped: this collection has none of its sources.")
_UNFIT = _("Step %(n)s of the template was skipped: it does not fit this answer.")


@dataclass(frozen=True)
class Instantiation:
    edits: list[v.Edit]
    skipped: list[Message]
    subjects: list[str] = field(default_factory=list)  # that its searches are about


def instantiate_template(spec: TemplateSpec, slots: Mapping[str, str], run: Run, origin: int | None) -> Instantiation:
    """Its sources are looked for in the collection that it was made in or, if that is not searched, in all that are."""
    assert run.record.plan
    homes = [each for each in run.searched if each.pk == origin] or run.searched
    fillings = _fillings(spec.searches, slots, run)
    fit = Instantiation([], [], [subject for each in fillings for subject in subjects_of(each)])
    whole = {WHOLE: run.record.plan.standalone}
    slots = {**slots, **whole}

    def take(number: int, *edits: Step) -> None:
        try:
            parsed = v.parse(list(edits))
            validate_edits(run, [*fit.edits, *parsed], "")
            fit.edits.extend(parsed)
        except v.Refused:
            fit.skipped.append(Message(_UNFIT, {"n": number}))

    # Later searches refer to earlier ones by number, so the plan is taken whole or not at all.
    if plan := list(_plan(spec.searches, [each | whole for each in fillings], run)):
        take(1, *plan)
    for number, step in enumerate(spec.others, len(spec.searches) + 1):
        step = step | {name: fill(step[name], slots) for name in SLOTTED if name in step}
        if "passage" in step and not (step := step | {"passage": _passage(run, homes, **step["passage"])})["passage"]:
            fit.skipped.append(Message(_GONE, {"n": number}))
        elif (here := _with_sources_here(step, run, homes)) is None:
            fit.skipped.append(Message(_NO_SOURCES, {"n": number}))
        else:
            take(number, here)
    return fit


def _fillings(searches: list[str], slots: Mapping[str, str], run: Run) -> list[dict[str, str]]:
    """The searches are repeated for each of several names in a slot, if there is room and they are no chain."""
    fillings = for_each_name(slots, run.record)
    count = len({fill(search, each) for each in fillings for search in searches})
    is_chain = any(_MARK.search(search) for search in searches)
    return [dict(slots)] if is_chain or count > limits.SUBQUERIES else fillings


def _plan(searches: list[str], fillings: Sequence[Mapping[str, str]], run: Run) -> Iterator[Step]:
    """The run's own later steps stay if its first search does and there is room."""
    record = run.record
    if not (searches and record.plan):
        return
    first, *later = record.plan.subqueries
    slots, *more = fillings
    own = [fill(search, slots) for search in searches]
    repeats = [
        text for text in dict.fromkeys(fill(search, each) for each in more for search in searches) if text not in own
    ]
    replaces = searches[0] != AS_ASKED or len(later) + len(searches) + len(repeats) > limits.SUBQUERIES
    there = {} if replaces else {step.text: step.number for step in record.plan.subqueries}
    ever = [
        *(record.unedited.plan if record.unedited else record.plan).subqueries,
        *(e.subquery for e in record.edits if e.subquery),
    ]
    numbers, next_number = {"#1": first.number}, max(step.number for step in ever) + 1
    for at, search in enumerate(own[1:], 2):
        numbers[f"#{at}"] = there.get(search) or next_number
        if numbers[f"#{at}"] == next_number:
            next_number += 1

    def renumber(mark: re.Match[str]) -> str:
        return f"#{numbers[mark[0]]}" if mark[0] in numbers else mark[0]

    texts = [fill(_MARK.sub(renumber, search), slots) for search in searches]
    if replaces:
        yield from ({"op": "remove_subquery", "subquery": step.id} for step in later)
    if searches[0] != AS_ASKED and texts[0] != first.text:
        yield {"op": "rewrite_subquery", "subquery": first.id, "text": texts[0]}
    added = zip([*own[1:], *repeats], [*texts[1:], *repeats], strict=True)
    yield from ({"op": "add_subquery", "text": text} for search, text in added if search not in there)


def _with_sources_here(step: Step, run: Run, homes: Sequence[Collection]) -> Step | None:
    """Another collection's names must not get into this one's runs. None if that leaves nothing to do."""
    here = dict(step)
    for name in filter(step.get, ("sources", "exclude_sources")):
        here[name] = sorted({document.source for document in _documents(run, homes, step[name])})
        if not here[name]:
            del here[name]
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
