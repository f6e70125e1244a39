"""What the Training tab shows."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count
from django.utils.translation import gettext_lazy as _

from feedback.log import judgments
from feedback.models import Actor, Correction, Event, Release, Training
from feedback.models.events import EventQuerySet
from feedback.releases import actions, interleaving, serving
from feedback.schemas.training_report import Move
from feedback.training import describe, gate, registry, schedule
from search.core.edits import STAGES
from search.models import Collection
from search.models.restrictions import hidden_from
from search.runs import assembly

_STANDINGS = {
    "live": _("Live"),
    "building": _("Its index is being built"),
    "waiting": _("Waits for your approval"),
    "trial": _("On trial"),
    "rejected": _("Turned down"),
    "replaced": _("Replaced by a newer one"),
    "pruned": _("Cleared out"),
}
_RELEASES = 12


@dataclass(frozen=True)
class ReleaseRow:
    release: Release
    standing: str
    may_choose: bool

    @property
    def label(self) -> str:
        return str(_STANDINGS.get(self.standing, ""))

    @property
    def parts(self) -> list[str]:
        return [str(part.label) for part in registry.trained_parts(self.release.config)]

    @property
    def has_learned_answers(self) -> bool:
        return any(part.measure for part in registry.trained_parts(self.release.config))

    @property
    def points(self) -> str:
        return describe.points(self.release.gain)


@dataclass(frozen=True)
class Dot:
    listed: ReleaseRow
    x: int  # per cent from the left
    y: int  # and from the top


@dataclass(frozen=True)
class TrainingRow:
    training: Training

    @property
    def verdict(self) -> list[str]:
        return describe.verdict(self.training.report)

    @property
    def attempts(self) -> list[tuple[str, str]]:
        return [(str(registry.PARTS[a.part].label), describe.fate(a)) for a in self.training.report.attempts]

    @cached_property
    def moves(self) -> list[tuple[str, Move]]:
        """Without those whose feedback has been erased since."""
        moves = self.training.report.won + self.training.report.lost
        questions = dict(Event.objects.filter(pk__in=[move.event for move in moves]).values_list("pk", "query"))
        return [(questions[move.event], move) for move in moves if move.event in questions]


class Overview:
    fewest_questions, most_searches = gate.FEWEST_QUESTIONS, interleaving.MOST_SEARCHES

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self.open = schedule.due().filter(collection=collection).first()
        self.step = describe.step(self.open.step) if self.open else ""

    @cached_property
    def releases(self) -> list[ReleaseRow]:
        """The latest, and any older one that can still be chosen."""
        index, rows = self._collection.live_index(), []
        for at, release in enumerate(Release.objects.filter(collection=self._collection).select_related("collection")):
            if at < _RELEASES or release.state != Release.State.PRUNED:
                standing = serving.standing(release)
                free = standing not in ("live", "building", "pruned")
                rows.append(ReleaseRow(release, standing, bool(free and index and actions.fits(release, index))))
        return rows

    @property
    def live(self) -> ReleaseRow | None:
        return next((row for row in self.releases if row.standing == "live" and row.parts), None)

    @property
    def is_adapter_off(self) -> bool:
        if not (self.live and (config := self.live.release.config).adapter):
            return False
        hidden = hidden_from(None, self._collection.pk)
        return not serving.adapted(assembly.generator(self._collection), config, hidden).adapter

    @property
    def is_rolled_back(self) -> bool:
        return not self.live and any(row.standing == "earlier" for row in self.releases)

    @property
    def undecided(self) -> list[ReleaseRow]:
        return [row for row in self.releases if row.standing in ("waiting", "trial")]

    @cached_property
    def curve(self) -> list[Dot]:
        served = [row for row in reversed(self.releases) if row.release.chosen]
        top = max([0.01, *(row.release.gain for row in served)])
        return [
            Dot(row, round(5 + 90 * at / max(1, len(served) - 1)), round(85 - 65 * row.release.gain / top))
            for at, row in enumerate(served if any(row.release.gain for row in served) else ())
        ]

    @property
    def untrained(self) -> int:
        return schedule.untrained(self._collection.pk).count()

    @cached_property
    def rewritten(self) -> int | None:
        """How many questions' answers, if the collection learns from those."""
        if self._collection.methods.get("level", "frozen") == "frozen":
            return None
        rewrites = self._events.standing().filter(kind="rewrite_sentence").exclude(user=None)
        return rewrites.order_by().values("query").distinct().count()

    @cached_property
    def more_needed(self) -> int:
        judging = self._events.standing().filter(stage="evidence", kind__in=judgments.KINDS)
        asked = judging.exclude(user=None).order_by().values("query").distinct()[: gate.FEWEST_QUESTIONS]
        return gate.FEWEST_QUESTIONS - len(asked)

    @property
    def feedback(self) -> list[tuple[str, list[int]]]:
        """For each stage, the standing events of each kind of actor."""
        rows = self._events.standing().order_by().values_list("stage", "actor").annotate(Count("pk"))
        counts = Counter({(stage, actor): count for stage, actor, count in rows})
        return [(stage, [counts[stage, actor] for actor in Actor.values]) for stage in STAGES]

    @property
    def has_examples(self) -> bool:
        return Correction.objects.filter(collection=self._collection, user__isnull=False).exists()

    @property
    def _events(self) -> EventQuerySet:
        return Event.objects.filter(collection=self._collection)
