"""Observations: one search, and its asker's feedback on it, as training data for their profile."""

from collections.abc import Mapping, Sequence, Set

from agents.profile import features, traits
from agents.schemas import Observation, ObservedPassage
from feedback.log.judgments import latest_relevance
from feedback.models import Event
from search.core import edits as v
from search.core.question import Filters
from search.core.record import Record
from search.models import Run
from search.text.names import names
from search.text.terms import terms

OPTIONS = ("depth", "length", "format", "language")
_ROWS = 12  # and any lower one that the user touched
_IMPLIED = 0.3
_WEAK = 0.25  # the strength of a search that has only weak signals


def observe_run(
    run: Run,
    events: Sequence[Event],
    topics: Set[str],
    *,
    over: bool = True,
    grades: Mapping[int, int] | None = None,
    refused: Sequence[v.Edit] = (),
    chosen: Mapping[str, str] | None = None,
) -> Observation:
    """`events` are the asker's own, oldest first. `refused` are the agent's edits that they turned down."""
    record = run.record
    described, said = (
        features.passage_features(record, events, grades or {}, over),
        _explicit_labels(record, events, refused),
    )
    listed = [
        item.passage
        for at, item in enumerate(record.evidence or ())
        if not item.deleted and (at < _ROWS or item.passage.id in said or "opened" in described[item.passage.id])
    ]
    rows = (
        ObservedPassage(passage.id, passage.document, described[passage.id], own, *said.get(passage.id, (None, 1.0)))
        for passage, own in zip(
            listed, traits.passage_traits(listed, run.collection_id, topics, run.question), strict=True
        )
    )
    searches = [event for event in events if event.kind in ("add_subquery", "rewrite_subquery")]
    known = traits.words(record.plan.standalone if record.plan else "") | traits.words(run.question)
    added = {term: word for e in searches for term, word in traits.words(e.data["text"]).items() if term not in known}
    options = dict(chosen or {})
    for edit in (refusal for refusal in refused if isinstance(refusal, v.Restyle)):
        options |= {name: getattr(v.Restyle(), name) for name in edit.given}
    for event in (logged for logged in events if logged.kind == "style"):
        options |= {name: value for name, value in event.data.items() if name in OPTIONS}
    replanned = bool(searches) or any(isinstance(refusal, v.PlanEdit) for refusal in refused)
    return Observation(tuple(rows), _subjects(run), added, options, replanned)


def strength(observation: Observation) -> float:
    if observation.judged:
        return 1.0
    hinted = any(features.implicit_label(row.features)[1] for row in observation.rows)
    return _WEAK if hinted or observation.options or observation.replanned else 0.0


def _subjects(run: Run) -> dict[str, str]:
    """The question's names, and those of its words that the titles or headings of its sources have."""
    titles = (f"{item.passage.context} {item.passage.source}" for item in run.record.kept)
    telling = set(terms(" ".join((*titles, *names(run.question)))))
    return {term: word for term, word in traits.words(run.question).items() if term in telling}


def _explicit_labels(
    record: Record, events: Sequence[Event], refused: Sequence[v.Edit]
) -> dict[int, tuple[float, float]]:
    """Each passage's value and its weight. People mostly mark the exception, and so imply something of the rest."""
    listed = [item.passage for item in record.evidence or ()]
    said = {edit.passage: float(not edit.grade) for edit in refused if isinstance(edit, v.Label)}
    said |= latest_relevance(events)
    filters = [v.Filter(**event.data).given for event in events if event.kind == "filter"]
    allows = Filters(**{name: value for given in filters for name, value in given.items()}).allows
    said = {passage.id: 0.0 for passage in listed if not allows(passage)} | said
    implied = {}
    if said and max(said.values()) < 0.5:
        implied = {item.passage.id: 1.0 for item in record.kept if item.passage in record.cited}
    elif said and min(said.values()) > 0.5:
        lowest = max((at for at, passage in enumerate(listed) if passage.id in said), default=len(record.kept))
        implied = {passage.id: 0.0 for passage in listed[:lowest]}
    return {pk: (value, _IMPLIED) for pk, value in implied.items()} | {pk: (value, 1.0) for pk, value in said.items()}
