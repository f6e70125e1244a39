"""A trial on live searches by team-draft interleaving (Radlinski et al., 2008).

Two releases take turns to fill one list. The one whose picks a person then opens or approves wins that search, and a
sign test on the wins decides.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from django.core.exceptions import ValidationError
from django.db import transaction

from feedback.log.judgments import judging_events, value_of
from feedback.memory import trust
from feedback.models import Actor, Release, Signal, TeamAssignment
from feedback.releases import actions
from feedback.stats import sign_test
from search.core.evidence import Evidence, Hit, Search
from search.core.question import Question
from search.core.record import Record
from search.index import writing
from search.models import Run
from search.pipeline.answer import summary
from search.pipeline.evidence import EvidenceStage

MOST_SEARCHES = 300  # that favoured one side; a trial that is still open then is lost
_FEWEST_SEARCHES = 10
_SIGNIFICANCE = 0.005  # it is looked at after each search, so each look must be strict


def team_draft(live: Sequence[int], challenger: Sequence[int], chance: random.Random) -> dict[int, int]:
    """The mixed list, with each passage's team: 1 for the challenger, -1 for the live one, 0 if both wanted it."""
    teams: dict[int, int] = {}
    while True:
        wanted = {
            side: next((pk for pk in ranking if pk not in teams), None)
            for side, ranking in ((-1, live), (1, challenger))
        }
        if wanted[1] is None or wanted[-1] is None:
            return teams
        if wanted[1] == wanted[-1]:
            teams[wanted[1]] = 0
        else:
            side = chance.choice((-1, 1))
            teams |= {wanted[team]: team for team in (side, -side)}  # type: ignore[misc]


@dataclass(frozen=True)
class Interleaved:
    live: EvidenceStage
    challenger: EvidenceStage
    run: Run
    release: Release

    def steps(self, question: Question, record: Record, earlier: Record | None = None) -> Iterator[Record]:
        if earlier or not record.plan or len(record.plan.subqueries) > 1:
            yield from self.live.steps(question, record, earlier)
            return
        deep = replace(question, limit=2 * question.limit)
        for ours in self.live.steps(deep, record):
            if ours.evidence is None:
                yield ours
        if len(ours.searches) > 1:  # the plan has grown
            yield self.live.find(question, replace(ours, evidence=None), ours)
        else:
            yield self._interleave(
                question, record, ours, replace(self.challenger, plan_expanders=()).find(deep, record)
            )

    def _interleave(self, question: Question, record: Record, ours: Record, theirs: Record) -> Record:
        lists = [{item.passage.id: item for item in result.evidence or ()} for result in (ours, theirs)]
        if summary.is_summary(ours.evidence or ()) or not all(lists):
            return self.live.find(question, record, ours)
        teams = team_draft(list(lists[0]), list(lists[1]), random.Random(self.run.pk.int))
        # Each takes the score of its place, so that the cut-off holds and an edit starts from the mixed order.
        scores = sorted((item.score for item in lists[0].values()), reverse=True)
        items = lists[1] | lists[0]
        hits = (_hit(items[pk], score) for pk, score in zip(teams, scores, strict=False))
        search = Search(ours.searches[0].query, question.filters, tuple(hits))
        TeamAssignment.objects.bulk_create(
            [TeamAssignment(run=self.run, release=self.release, teams=teams)], ignore_conflicts=True
        )
        return self.live.find(
            question,
            record,
            replace(ours, searches=(search,), recalled=replace(ours.recalled, boosts={}, carried={}, shared=True)),
        )


def _hit(item: Evidence, score: float) -> Hit:
    placed = item.plus("trial", score - item.score)
    return Hit(item.passage.id, score, placed.features, placed.contributions)


def settle(collection_id: int) -> None:
    """Count the wins of the release on trial, and decide if they allow it."""
    if not (release := Release.objects.filter(collection=collection_id, state=Release.State.TRIAL).first()):
        return
    outcomes = _outcomes(release)
    wins, losses = sum(outcome > 0 for outcome in outcomes), sum(outcome < 0 for outcome in outcomes)
    with transaction.atomic():
        writing.lock(collection_id)
        on_trial = Release.objects.filter(pk=release.pk, state=Release.State.TRIAL)
        if not on_trial.update(wins=wins, losses=losses) or wins + losses < _FEWEST_SEARCHES:
            return
        if sign_test(wins, losses) < _SIGNIFICANCE:
            try:
                actions.choose(release)
            except ValidationError:
                actions.reject(release)
        elif sign_test(losses, wins) < _SIGNIFICANCE or wins + losses >= MOST_SEARCHES:
            actions.reject(release)


def _outcomes(release: Release) -> list[float]:
    """One for each member and question, positive where the challenger's picks were liked more."""
    teams = dict(release.drafts.values_list("run__family", "teams"))
    events = judging_events(release.collection, Signal.OPEN_CITATION).filter(family__in=teams, actor=Actor.PERSON)
    trusted = trust.current(release.collection, set(events.values_list("user", flat=True)))
    credit: dict[tuple[int, str], dict[int, float]] = defaultdict(dict)
    for event in events.order_by("pk"):
        if event.user_id and trusted.get(event.user_id, 0) >= trust.MEMBER:
            passage, value = event.data["passage"], 1 if event.kind == Signal.OPEN_CITATION else value_of(event)
            credit[event.user_id, event.query][passage] = value * teams[event.family].get(str(passage), 0)
    return [sum(by_passage.values()) for by_passage in credit.values()]
