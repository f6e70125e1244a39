"""The evidence stage: search for each subquery, merge, add what feedback says, and choose what to keep."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import compress

from search.edits import arranging
from search.inference.memo import Scorer
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline import overview, rocchio
from search.pipeline.fusion import CutOff
from search.pipeline.resources import Resources
from search.pipeline.retrievers import Retriever
from search.pipeline.types import Applied, Depth, Evidence, Hit, Plan, Question, Record, Search

RERANKED: dict[Depth, int] = {"fast": 0, "auto": 12, "deep": 24}  # at most, for all subqueries together
_FEWEST_RERANKED = 2
_RERANK_WEIGHT = 0.06  # for each unit of the cross-encoder's logit
_REACH = 0.7  # `auto` reranks only passages this close to the best: the cross-encoder hardly ever makes up more
_IN_RESERVE = 30  # found beyond those listed, for edits to bring up
_LISTED_OF_EACH = 3  # of a subquery's best, however low they score beside another's
_CHANGED = Message(_("The documents have changed since the last version, so they were searched again."))


@dataclass(frozen=True)
class Finder:
    resources: Resources
    retriever: Retriever

    def find(self, question: Question, record: Record, earlier: Record | None = None) -> Record:
        """The record with its evidence. What an earlier version of the run searched for is not searched for again."""
        assert record.plan
        plan, edits = record.plan, record.edits_of("evidence")
        if earlier and not self._is_current(earlier, edits):
            record, earlier = record.with_notice(_CHANGED), None
        edits = [self._followed(applied) for applied in edits]
        same = earlier and earlier.plan and earlier.plan.standalone == plan.standalone
        recalled = earlier.recalled if earlier and same else self.resources.recall(plan.standalone)
        lifts = recalled.lifts
        known = {(search.query, search.filters): search for search in (earlier.searches if earlier else ())}
        searches = tuple(
            known.get((query, question.filters)) or self._search(query, question, plan, lifts if not at else {})
            for at, query in enumerate(map(plan.query, plan.subqueries))
        )
        lists = [self._restored(search, step.id) for search, step in zip(searches, plan.subqueries, strict=True)]
        ranked = merged(lists)
        if not overview.is_whole(ranked):
            ranked = self._with_feedback(ranked, lifts, arranging.grades(edits))
            ranked = _with_best_of_each(ranked, lists, question.limit)
        ranked = [replace(item, raised=True) if item.passage.id in recalled.wanted else item for item in ranked]
        dismissed = arranging.dismissed(edits).union(recalled.unwanted)
        ranked = _with_kept(ranked, self.resources.cut_off, len(lists), dismissed)
        evidence = tuple(arranging.arranged(ranked, edits, question.limit))
        return replace(record, evidence=evidence, searches=searches, recalled=recalled)

    def _is_current(self, earlier: Record, edits: Sequence[Applied]) -> bool:
        """Whether the passages that it lists are still in the index. This also fetches all that will be needed."""
        listed = [item.passage.id for item in earlier.evidence or ()]
        others = (hit.passage for search in earlier.searches for hit in search.hits)
        edited = (applied.passage.id for applied in edits if applied.passage)
        return {*listed} <= {each.id for each in self.resources.corpus.passages([*listed, *others, *edited])}

    def _followed(self, applied: Applied) -> Applied:
        """The edit, on the passage that now holds its words. With none, it has nothing to act on."""
        if not (passage := applied.passage):
            return applied
        corpus = self.resources.corpus
        now = corpus.passages([passage.id]) or corpus.passages([corpus.successor(passage.document, passage.text) or 0])
        return replace(applied, passage=next(iter(now), None))

    def _search(self, query: str, question: Question, plan: Plan, lifts: Mapping[int, float]) -> Search:
        found = overview.evidence(self.resources.corpus, question, plan.standalone) if plan.summary else []
        if not found:
            lifted = [pk for pk, lift in lifts.items() if lift > 0]
            found = self.resources.fusion.applied(self.ranked(query, question, len(plan.subqueries), lifted))
            liked = self.resources.taste(query, [item.passage for item in found])
            found = [item.plus("profile", liked.get(item.passage.id, 0)) for item in found]
            found.sort(key=lambda item: -item.score)
        hits = (Hit(item.passage.id, item.score, item.signals, item.shares) for item in found)
        return Search(query, question.filters, tuple(hits))

    def ranked(self, query: str, question: Question, subqueries: int, also: Sequence[int]) -> list[Evidence]:
        """Retrieved and reranked, before any learned weight."""
        most = RERANKED[question.depth] and max(_FEWEST_RERANKED, RERANKED[question.depth] // subqueries)
        found = self.retriever.retrieve(query, question.filters, question.limit + _IN_RESERVE, also)
        if not (most and found and self.resources.reranker().reads(query)):
            return found
        if question.depth == "auto":
            most = max(_FEWEST_RERANKED, sum(item.score > found[0].score - _REACH for item in found[:most]))
        return reranked(self.resources.reranker(), query, found[:most]) + found[most:]

    def _restored(self, search: Search, subquery: str) -> list[Evidence]:
        passages = {each.id: each for each in self.resources.corpus.passages([hit.passage for hit in search.hits])}
        return [
            Evidence(passages[hit.passage], hit.score, signals=hit.signals, subqueries=(subquery,), shares=hit.shares)
            for hit in search.hits
            if hit.passage in passages
        ]

    def _with_feedback(
        self, ranked: list[Evidence], lifts: Mapping[int, float], grades: Mapping[int, int]
    ) -> list[Evidence]:
        ranked = [item.plus("feedback", lifts.get(item.passage.id, 0)) for item in ranked]
        if grades:
            corpus, ids = self.resources.corpus, sorted({*grades, *(item.passage.id for item in ranked)})
            weight = self.resources.calibration.dense_weight
            shifts = rocchio.shifts(corpus.passages(ids), corpus.vectors(ids), grades, weight)
            ranked = [item.plus("grades", shifts.get(item.passage.id, 0)) for item in ranked]
        return sorted(ranked, key=lambda item: -item.score)


def reranked(reranker: Scorer, query: str, found: Sequence[Evidence]) -> list[Evidence]:
    """The cross-encoder adds to the first stage's score and never replaces it: alone it loses on some kinds of text."""
    logits = reranker.scores(query, [item.passage.indexed for item in found]).tolist()
    lowest = min(logits)
    rescored = [
        replace(item.plus("reranker", _RERANK_WEIGHT * (logit - lowest)), signals=item.signals | {"reranker": logit})
        for item, logit in zip(found, logits, strict=True)
    ]
    return sorted(rescored, key=lambda item: -item.score)


def merged(lists: Sequence[Sequence[Evidence]]) -> list[Evidence]:
    """One ranking in which each subquery's best passage stands level with the first subquery's."""
    best: dict[int, Evidence] = {}
    level = next((found[0].score for found in lists if found), 0.0)
    for found in lists:
        for item in found:
            item = item.plus("subquery", level - found[0].score)
            if known := best.get(item.passage.id):
                better, worse = (item, known) if item.score > known.score else (known, item)
                item = replace(better, subqueries=better.subqueries + worse.subqueries)
            best[item.passage.id] = item
    return sorted(best.values(), key=lambda item: -item.score)


def _with_best_of_each(ranked: list[Evidence], lists: Sequence[Sequence[Evidence]], limit: int) -> list[Evidence]:
    """Each subquery's few best take the last places of the list, if they have no better ones."""
    if len(lists) == 1:
        return ranked
    owed = {item.passage.id for found in lists for item in found[: min(_LISTED_OF_EACH, limit // len(lists))]}
    others = [item.passage.id for item in ranked if item.passage.id not in owed]
    listed = owed.union(others[: limit - len(owed)])
    return sorted(ranked, key=lambda item: item.passage.id not in listed)


def _with_kept(ranked: list[Evidence], cut_off: CutOff, subqueries: int, dismissed: Set[int]) -> list[Evidence]:
    """The next best take the place of those that the user has dismissed."""
    left = [item for item in ranked if item.passage.id not in dismissed]
    if overview.is_whole(left):
        chosen = left[: overview.enough(left)]
    else:
        chosen = list(compress(left, cut_off.kept([item.score for item in left], subqueries)))
    kept = {item.passage.id for item in chosen}
    return [replace(item, kept=True) if item.passage.id in kept else item for item in ranked]
