"""Which collections a federated run's answer, and each correction of it, concern."""

from collections.abc import Iterable, Sequence

from search.core import edits as v
from search.core.passage import Passage
from search.core.record import AppliedEdit
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Run
from search.models.runs import homes_of

_NO_SOURCE = Problem(
    _("Cite a source, so that the answer goes to that source's collection. To cite none, ask in one collection.")
)
_MIXED_SOURCES = Problem(_("An answer is saved in one collection. Choose sources from only one of them."))


def cited(run: Run) -> list[int]:
    """The collections that its answer comes from, the first citation's first."""
    record = run.record
    documents = {item.passage.id: item.passage.document for item in record.evidence or ()}
    homes = (run.homes.get(documents[citation.passage]) for said in record.sentences for citation in said.citations)
    verified = record.verified.collection if record.verified else None
    return list(dict.fromkeys(filter(None, (verified, *homes))))


def leader(run: Run) -> int:
    """The collection that it is filed under: its answer's or, with none, its best passage's."""
    listed = (run.homes.get(item.passage.document) for item in run.record.evidence or () if not item.deleted)
    return next(filter(None, (*cited(run), *listed)), run.collection_id)


def read_for_answer(run: Run) -> set[int | None]:
    """The collections whose words a model may have put into any sentence."""
    record = run.record
    documents = {*record.borrowed, *(item.passage.document for item in record.kept)}
    return {*map(run.homes.get, documents), *(fix.collection for fix in record.fixes if fix.text)}


def concerned(applied: AppliedEdit, seen: Run) -> set[int]:
    """Of an edit made on the version `seen`. One of the plan, the filters, the cut or the style concerns none."""
    match applied.edit:
        case v.Rate():
            return set(cited(seen))
        case v.RejectFix():
            return {fix.collection for fix in seen.record.fixes}
    homes = _homes(applied.passages)
    is_mixed = applied.sentence and applied.sentence.origin == "model" and read_for_answer(seen) != homes
    return homes if len(homes) == 1 and not is_mixed else set()


def require_one_collection(edits: Sequence[AppliedEdit]) -> None:
    """Of the edits of one submission: a verified answer belongs to one collection. Raises Refused."""
    written = [applied.passages for applied in edits if isinstance(applied.edit, v.WriteAnswer)]
    chosen = [passage for applied in edits if isinstance(applied.edit, v.Verify) for passage in applied.passages]
    if not all(written):
        raise v.Refused("passages", _NO_SOURCE)
    if any(len(_homes(passages)) > 1 for passages in written):
        raise v.Refused("passages", _MIXED_SOURCES)
    if len(_homes(chosen)) > 1:
        raise v.Refused("passage", _MIXED_SOURCES)


def _homes(passages: Iterable[Passage]) -> set[int]:
    return set(homes_of(passage.document for passage in passages).values())
