"""The training set, from the log: for each question, lists of passages with how much someone wanted each."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal
from uuid import UUID

from feedback.log.judgments import is_firm, judging_events, read_judgments
from feedback.memory import trust
from feedback.memory.leakage import Provenance
from feedback.memory.similarity import key_of
from feedback.models import Actor, Event, Signal
from feedback.schemas.release_config import ReleaseConfig
from search.core import anchors
from search.models import Index, PassageAlias

FOLDS = 6
HELD_OUT = (0, 1)  # the folds that test a model which is trained only once
_MOST_EVENTS = 50_000  # the latest
_CLICK = 0.05  # of a click on the first passage
_DEEPEST = 8  # a click weighs by its place, since lower ones are seen less; the weight is clipped here

Kind = Literal["judged", "proxy", "agent", "click", "cut"]
Outcome = Literal["", "corrected", "approved", "unfaulted"]


@dataclass(frozen=True)
class Judgments:
    """What one person, or their agent, made of one list."""

    kind: Kind
    values: dict[int, float]  # from 0 to 1, by passage
    weight: float
    events: tuple[int, ...]  # oldest first
    named: dict[int, int] = field(default_factory=dict)  # the event that judged each passage; others were passed over


@dataclass
class TrainingQuery:
    """Questions with the same terms are one question, so no split can part them."""

    key: str
    text: str
    choices: list[Judgments] = field(default_factory=list)
    runs: set[UUID] = field(default_factory=set)  # in which it was shown
    provenance: Provenance = field(default_factory=Provenance)
    first: int = 0  # its first event or, where it has none, the collection's last one before it
    wording: int = 0  # its id among those of verified answers, if it is known only from there
    outcome: Outcome = ""  # of the answer that it got, if that alone was judged
    stands_for: float = 1.0  # questions like it, against others. See `approvals.reweigh`

    @property
    def fold(self) -> int:
        return fold_of(self.key)

    @property
    def judged(self) -> list[Judgments]:
        return [choice for choice in self.choices if choice.kind == "judged"]

    @property
    def can_test(self) -> bool:
        """Only a member's own judgments and cuts test a candidate."""
        return any(choice.kind in ("judged", "cut") for choice in self.choices)

    @property
    def preferences(self) -> list[Judgments]:
        """Agents yield to a member who has judged the question."""
        return [choice for choice in self.choices if choice.kind not in ("cut", "agent" if self.judged else "")]

    def is_new_to(self, config: ReleaseConfig) -> bool:
        """Whether that release's models have never seen it."""
        if not (config.query_encoder or config.cross_encoder or config.encoder):
            return True
        is_later = self.first > config.tuned_upto or self.wording > config.tuned_upto_wording
        return is_later or (self.fold in HELD_OUT and not config.cross_fitted)


def fold_of(key: str) -> int:
    return zlib.crc32(key.encode()) % FOLDS


def training_queries(index: Index, upto: int) -> list[TrainingQuery]:
    """Those that can test a candidate first, then the newest. Visitors' and withdrawn events are left out."""
    assert index.collection
    logged = judging_events(index.collection, "cut", Signal.OPEN_CITATION).filter(pk__lte=upto)
    users = set(logged.values_list("user", flat=True).distinct())
    trusted = trust.current(index.collection, users | {-user for user in users})
    by_voter: dict[tuple[int, str, str], list[Event]] = defaultdict(list)
    for user, actor in product(users & trusted.keys(), Actor.values):
        # Each person has a share of the limit, so a flood pushes out only the flooder's own.
        own = logged.filter(user=user, actor=actor).defer("question", "target", "documents")
        for event in own[: min(_MOST_EVENTS, 25 * trust.most_judged_queries(trusted[user]))]:
            by_voter[user, event.actor, key_of(event.query)].insert(0, event)
    resolver = _PassageResolver(index, [event for events in by_voter.values() for event in events])
    asked: dict[str, TrainingQuery] = {}
    counted: Counter[tuple[int, str]] = Counter()
    for (user, actor, key), events in sorted(by_voter.items(), key=lambda item: -item[1][-1].pk):
        counted[user, actor] += 1
        weight = trusted[-user if actor == Actor.AGENT else user] * (trust.UNMEASURED if actor == Actor.TEMPLATE else 1)
        if weight and counted[user, actor] <= trust.most_judged_queries(trusted[user]):
            provenance = Provenance(
                events[0].pk, events[-1].pk, frozenset([user]), any(event.guided for event in events)
            )
            question = asked.setdefault(key, TrainingQuery(key, events[-1].query, provenance=provenance))
            question.provenance = Provenance.union([question.provenance, provenance])
            question.first = question.provenance.first
            question.choices += _choices(
                events, resolver, weight, actor == Actor.PERSON and trusted[user] >= trust.MEMBER
            )
            question.runs |= {event.seen for event in events}
    labelled = (question for question in asked.values() if question.choices)
    return sorted(labelled, key=lambda question: not question.can_test)


def _choices(events: Sequence[Event], resolver: "_PassageResolver", weight: float, member: bool) -> Iterator[Judgments]:
    said, named = {}, {}
    judgments = sorted(read_judgments(events), key=lambda judgment: is_firm(judgment.event.kind))  # the last wins
    for judgment in judgments:
        if passage := resolver.named(judgment.event):
            said[passage], named[passage] = judgment.relevance, judgment.event.pk
    ids = tuple(sorted(judgment.event.pk for judgment in judgments))
    shown = resolver.shown(judgments[0].event) if judgments else {}
    if judgments and judgments[0].event.actor == Actor.AGENT:  # it has weighed the whole list, and names only a few
        if sure := [judgment.confidence for judgment in judgments if judgment.value > 0]:
            yield Judgments("agent", dict.fromkeys(shown, 0.0) | said, weight * max(sure), ids, named)
    elif marks := _with_contrast(said, shown):
        yield Judgments("judged" if member else "proxy", marks, weight, ids, named)
    for passage, event in {resolver.named(e): e for e in events if e.kind == Signal.OPEN_CITATION}.items():
        if passage and not said and len(shown := resolver.shown(event)) > 1:
            marks, place = dict.fromkeys(shown, 0.0) | {passage: 1.0}, min((event.position or 0) + 1, _DEEPEST)
            yield Judgments("click", marks, weight * _CLICK * place, (event.pk,), {passage: event.pk})
    for event in [event for event in events if event.kind == "cut" and member][-1:]:
        marks = {passage: float(at < event.data["position"]) for at, passage in enumerate(resolver.shown(event))}
        yield Judgments("cut", marks, weight, (event.pk,))


def _with_contrast(said: Mapping[int, float], shown: Mapping[int, bool]) -> dict[int, float]:
    """Where all judgments go one way, the passages that were left alone stand for the other side.

    A liked passage is set against all that were shown, and not just those above it, which would teach a ranker to
    turn its order round.
    """
    marks = dict(said)
    if len(set(said.values())) == 1:
        liked = max(said.values()) > 0.5
        marks = {pk: 0.0 if liked else 0.5 for pk, kept in shown.items() if liked or kept} | marks
    return marks if len(set(marks.values())) > 1 else {}


class _PassageResolver:
    """Finds the log's passages in the live index."""

    def __init__(self, index: Index, events: Sequence[Event]) -> None:
        documents = {event.document for event in events} | {item["document"] for e in events for item in e.shown}
        self._texts: dict[int | None, dict[int, str]] = defaultdict(dict)
        self._spans = {}
        aliases = PassageAlias.objects.filter(document__in=documents - {None})
        self._aliases = {(alias.document_id, alias.former): alias.current for alias in aliases}
        rows = index.passages.filter(document__in=documents - {None}).values_list("pk", "document", "start", "text")
        for pk, document, start, text in rows.iterator():
            self._texts[document][pk] = text
            self._spans[document, start, start + len(text)] = pk

    def named(self, event: Event) -> int | None:
        texts, quote = self._texts[event.document], self._aliases.get((event.document or 0, event.quote), event.quote)
        return next((pk for pk in texts if texts[pk] == quote), None) or anchors.find_passage(quote, texts)

    def shown(self, event: Event) -> dict[int, bool]:
        """In order, with whether each was kept. Those whose documents have changed are left out."""
        listed = (
            (self._spans.get((item["document"], item["start"], item["end"])), item["kept"]) for item in event.shown
        )
        return {pk: kept for pk, kept in listed if pk}
