"""Suggest a passage for each inbox item, from its searches' rankings and from what their askers' agents saw."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

from scipy.special import softmax

from feedback.models import Actor, Event, Fix, FixSource, InboxEntry, InboxItem
from search.core.fixes import CHOOSING_KINDS
from search.core.record import Record
from search.models import Collection, Run

_MOST_ENTRIES = 500  # the latest
_LISTED = 10
_SHARPNESS = 2.5  # log-odds for each unit of score
_BY_AGENT = {0: -1.5, 2: 2.5}  # for an agent's grade, at full confidence
_LEAST_CHANCE = 0.4
_UNFAULTED = 0.3  # the share of unsure answers that are wrong

Chances = dict[int, float]  # by passage


class Ranking(NamedTuple):
    scores: dict[int, float]  # by passage
    answered_from: int | None


def update(collection: Collection) -> None:
    waiting = InboxEntry.objects.waiting(collection).order_by("-pk")[:_MOST_ENTRIES]
    entries = {entry.case_id: entry for entry in waiting.select_related("case").defer("vector")}.values()
    labels = _agent_labels([entry.case.family for entry in entries])
    by_item: dict[int, list[Chances]] = defaultdict(list)
    demand: defaultdict[int, float] = defaultdict(float)
    for entry in entries:
        is_faulted = entry.case.disliked or bool(entry.case.corrections)
        by_item[entry.item_id].append(own := chances(_ranking(entry.run_id), is_faulted, labels[entry.case.family]))
        for passage, chance in own.items():
            demand[passage] += chance * (1 if is_faulted else _UNFAULTED)
    fixes = Fix.objects.in_force().filter(collection=collection, shared=True, kind__in=CHOOSING_KINDS)
    fixed = Counter(FixSource.objects.filter(fix__in=fixes).values_list("passage", flat=True))
    items = list(InboxItem.objects.filter(pk__in=by_item))
    for item in items:
        rows = by_item[item.pk]
        mean = {pk: sum(row.get(pk, 0) for row in rows) / len(rows) for row in rows for pk in row}
        item.suggested, item.reach = None, 0
        if mean and mean[best := max(mean, key=mean.__getitem__)] >= _LEAST_CHANCE:
            # A passage's first fix carries to the most other wordings, and each further one to fewer.
            item.suggested, item.reach = best, round(mean[best] * demand[best] / (1 + fixed[best]) ** 2, 3)
    InboxItem.objects.bulk_update(items, ["suggested", "reach"])


def chances(ranking: Ranking, is_faulted: bool, labels: Mapping[int, float]) -> Chances:
    """That each listed passage is the answer. `labels` are log-odds, by passage."""
    log_odds = {
        pk: _SHARPNESS * score + labels.get(pk, 0)
        for pk, score in ranking.scores.items()
        if not (is_faulted and pk == ranking.answered_from)
    }
    return dict(zip(log_odds, softmax(list(log_odds.values())).tolist(), strict=True)) if log_odds else {}


@lru_cache(4 * _MOST_ENTRIES)
def _ranking(run_id: UUID) -> Ranking:
    """An ended run's ranking never changes, and holds no words."""
    record = run.record if (run := Run.objects.filter(pk=run_id).first()) else Record()
    listed = () if record.abstained else (record.evidence or ())[:_LISTED]
    return Ranking({item.passage.id: item.score for item in listed}, record.answered_from)


def _agent_labels(families: Sequence[UUID]) -> dict[UUID, dict[int, float]]:
    labels: dict[UUID, dict[int, float]] = defaultdict(dict)
    logged = Event.objects.standing().filter(family__in=families, actor=Actor.AGENT, kind="label")
    for family, data in logged.values_list("family", "data"):
        labels[family][data["passage"]] = _BY_AGENT.get(data["grade"], 0) * data.get("confidence", 1)
    return labels
