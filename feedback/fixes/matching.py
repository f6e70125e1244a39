"""The fixes that bear on a question, for one asker: those made for it, and those made for questions like it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import Q

from feedback.fixes import sources
from feedback.fixes.need import POSSIBLE_NEED, SAME_NEED, Need
from feedback.fixes.sources import Cited
from feedback.memory import nearest
from feedback.memory.similarity import wording_key
from feedback.models import Fix, FixSource, LoggedQuery, Wording
from feedback.owners import owner_fields
from search import table_cache
from search.core.conversation import MARK, own_words
from search.core.passage import Passage
from search.inference.encoder import Unavailable
from search.models import Index, Role, Run
from search.models.restrictions import restricted_among
from search.pipeline.resources import Resources

NEIGHBOURS = 32
UNRELATED = 0.25  # the similarity of two questions below which one says nothing of the other
_MOST_OF_A_KIND = 30  # wordings of one question, however many people have rated it
_ALIKE = 0.6  # the similarity from which a lift is large enough to be worth a second look
_READ = 3  # fixes, at most
_wordings = table_cache.TableCache[int, Wording](Wording, LoggedQuery, Fix, FixSource, capacity=2_000)


@dataclass(frozen=True)
class Match:
    fix: Fix
    topic: LoggedQuery  # the nearest of the questions that it is for
    similarity: float
    exact: bool
    cited: Sequence[Cited] = ()
    documents: Sequence[int] = ()  # whose words it may hold
    chance: float = 0.0  # that the question has its need, if that was worth working out

    @property
    def wording(self) -> str:
        return self.topic.text

    @property
    def answer(self) -> str:
        return sources.answer_of(self.fix, self.cited)

    @property
    def holds(self) -> bool:
        return self.chance >= SAME_NEED

    @property
    def cited_passages(self) -> list[Passage]:
        return [one.passage for one in self.cited]

    @property
    def passages(self) -> list[int]:
        return [one.passage.id for one in self.cited]


class _Audience(NamedTuple):
    """Where a question is asked, and by whom."""

    collection: int
    user: int | None
    visitor: str


class _WordingRow(NamedTuple):
    """As much of a wording and its fix as it takes to choose among them."""

    pk: int
    topic: int
    key: str
    kind: str
    family: UUID | None


def matches(run: Run, index: Index, resources: Resources, question: str, kinds: Sequence[str]) -> list[Match]:
    """Nearest first, and the latest first among equals. The run's own corrections are edits, and are left out."""
    owner = owner_fields(run)
    heard = _Audience(run.collection_id, owner["user_id"], owner["visitor"])
    need = Need(resources, own_words(question))
    listed = [row for row in _wording_rows(heard) if row.kind in kinds and row.family != run.family]
    near = _near_wordings(index, need, listed, {wording_key(question), wording_key(need.question)})
    found = (_nearest_fit(need, wordings[0][0].fix, wordings) for wordings in near.values())
    nearest_first = sorted(filter(None, found), key=lambda one: (one.similarity, one.fix.decided), reverse=True)
    resources.corpus.passages([source.passage for match in nearest_first for source in match.fix.sources.all()])
    readable = _readable(nearest_first, run, index, resources)
    return _with_chances(run, need, [match for match in readable if not _is_outdone(need, match)])


@table_cache.cached(Fix, Wording, capacity=100)
def _wording_rows(heard: _Audience) -> list[_WordingRow]:
    """Of the fixes in force, the latest first."""
    audible = Q(shared=True) | Q(user=heard.user, visitor=heard.visitor)
    fixes = Fix.objects.in_force().filter(audible, collection=heard.collection)
    wordings = Wording.objects.filter(audible, collection=heard.collection, fix__in=fixes).order_by("-pk")
    return [_WordingRow(*row) for row in wordings.values_list("pk", "topic", "key", "fix__kind", "fix__family")]


def _near_wordings(
    index: Index, need: Need, listed: Sequence[_WordingRow], keys: set[str]
) -> dict[int, list[tuple[Wording, float]]]:
    """By fix, each with its similarity, which is above 1 for the very same words."""
    if not listed:
        return {}
    similarities = _similarities(index, need, list({row.topic for row in listed}))
    latest = defaultdict[tuple[int, str], list[int]](list)
    for row in listed:
        if row.topic in similarities or row.key in keys:
            latest[row.topic, row.kind].append(row.pk)
    chosen = [pk for own in latest.values() for pk in own[:_MOST_OF_A_KIND]]
    near: dict[int, list[tuple[Wording, float]]] = defaultdict(list)
    for wording in _wordings.get_many(chosen, _load_wordings).values():
        if wording.key in keys:
            near[wording.fix_id].append((wording, 2.0))
        elif MARK not in wording.topic.text:  # a follow-up's fix is for the same words after the same question
            near[wording.fix_id].append((wording, similarities[wording.topic_id]))
    return near


def _load_wordings(ids: list[int]) -> dict[int, Wording]:
    return Wording.objects.select_related("topic", "fix").prefetch_related("fix__sources").in_bulk(ids)


def _similarities(index: Index, need: Need, topics: Sequence[int]) -> dict[int, float]:
    """Of the nearest of those topics, to the question as typed or with the glossary's meanings."""
    resources, similarities = need.resources, dict[int, float]()
    for text in {need.question, resources.expand(need.question)}:
        if (vector := resources.vector_if_up(text)) is None or not resources.encoder().reads(text):
            continue
        ids, cosines = nearest.cosines(index.collection_id, index.encoder, vector)
        places = np.flatnonzero(np.isin(ids, topics))
        for at in places[np.argsort(-cosines[places])[:NEIGHBOURS]]:
            similarity, topic = min(1.0, resources.calibration.similarity(float(cosines[at]))), int(ids[at])
            if similarity > similarities.get(topic, UNRELATED):
                similarities[topic] = similarity
    return similarities


def _nearest_fit(need: Need, fix: Fix, near: Sequence[tuple[Wording, float]]) -> Match | None:
    """None if the question is nearer to one that the fix is not for. On one wording, the later verdict counts."""
    wording, similarity = max(near, key=lambda pair: (pair[1], pair[0].pk))
    exact = similarity > 1
    if not wording.fits or (not exact and need.contrasts_with(wording.topic.text)):
        return None
    return Match(fix, wording.topic, similarity, exact)


def _readable(found: Sequence[Match], run: Run, index: Index, resources: Resources) -> Iterator[Match]:
    """With their sources as they are now. A withdrawn document hides its heirs only if it is restricted."""
    unseen = run.hidden.intersection(pk for match in found for pk in match.fix.inherits)
    denied = restricted_among(run.collection_id, unseen)
    for match in found:
        if (
            denied.isdisjoint(match.fix.inherits)
            and (cited := sources.locate(index, resources.corpus, match.fix)) is not None
        ):
            documents = {*match.fix.inherits, *(one.passage.document for one in cited)} - unseen
            yield replace(match, similarity=min(1.0, match.similarity), cited=cited, documents=sorted(documents))


def _is_outdone(need: Need, match: Match) -> bool:
    return not match.exact and need.is_met_elsewhere(match.wording, match.answer)


def _with_chances(run: Run, need: Need, found: Sequence[Match]) -> list[Match]:
    decisions = [match for match in found if match.fix.kind != Fix.Kind.CONFIRMATION and not match.exact]
    confirmed = _trusted_confirmations(run, found) if decisions else []
    look_alikes = {match.fix.pk for match in decisions[:_READ] if _is_look_alike(need, match)}
    found = [match for match in found if match.fix.pk not in look_alikes]  # it does not even lift its passage
    read = (match for match in decisions[:_READ] if match.fix.pk not in look_alikes)
    chances = {match.fix.pk: _chance(need, match, confirmed) for match in read}
    return [replace(match, chance=1.0 if match.exact else chances.get(match.fix.pk, 0.0)) for match in found]


def _is_look_alike(need: Need, match: Match) -> bool:
    compared = match.wording, match.answer, match.cited_passages
    return need.names_another_subject(*compared) or (match.similarity > _ALIKE and need.only_looks_like(*compared))


def _trusted_confirmations(run: Run, found: Sequence[Match]) -> list[Match]:
    """The asker's own, and those of people who could have made a fix. Another reader's only lifts its passage."""
    confirmed = [match for match in found if match.fix.kind == Fix.Kind.CONFIRMATION]
    roles = run.collection.roles() if confirmed else {}
    heard = {run.user_id, *(user for user, role in roles.items() if role >= Role.CONTRIBUTOR)}
    return [match for match in confirmed if match.fix.user_id in heard]


def _chance(need: Need, match: Match, confirmed: Sequence[Match]) -> float:
    """It is 0 if a nearer question was answered well from elsewhere."""
    fix = match.fix
    rival = next((other for other in confirmed if other.similarity > match.similarity), None)
    if rival and fix.kind != Fix.Kind.PLAN:
        agrees = set(rival.passages) <= set(match.passages)
        if agrees == (fix.kind == Fix.Kind.EXCLUSION):
            return 0.0
    try:
        if not need.could_reach(POSSIBLE_NEED, match.wording):
            return 0.0
        return need.chance(match.wording, match.answer, match.cited_passages)
    except Unavailable:
        return 0.0
