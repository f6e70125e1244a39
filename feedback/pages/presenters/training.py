"""What the Training tab shows."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from django.db.models import Count, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from feedback.log import judgments
from feedback.memory.similarity import key_of
from feedback.models import Actor, Correction, Event, Fix, Release, Signal, Training
from feedback.models.events import EventQuerySet
from feedback.releases import actions, interleaving, serving
from feedback.schemas.training_report import Levels, Move
from feedback.training import describe, gate, registry, schedule
from feedback.training.levels import gain_at_release
from search.core.edits import STAGES
from search.core.fixes import CHOOSING_KINDS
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
_RELEASES, _BARS = 12, 8
_TRAININGS = 50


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


@dataclass(frozen=True)
class Bar:
    """One training's shares of right answers, in per cent. Each includes the one before it."""

    training: Training
    questions: int
    search: int
    with_fixes: int
    with_nights: int

    @classmethod
    def measured(cls, training: Training, levels: Levels, nights: float) -> "Bar":
        shares = accumulate((levels.search, levels.fixes, nights))
        return cls(training, levels.questions, *(round(100 * min(1, max(0, share))) for share in shares))

    @property
    def by_fixes(self) -> str:
        return f"{self.with_fixes - self.search:+}"

    @property
    def by_nights(self) -> str:
        return f"{self.with_nights - self.with_fixes:+}"


@dataclass(frozen=True)
class TrainingRow:
    training: Training
    is_current: bool = False  # it is the latest, and no feedback has come since

    @property
    def verdict(self) -> list[str]:
        return describe.verdict(self.training.report, self.is_current)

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

    @property
    def withdrawn(self) -> ReleaseRow | None:
        latest = self.releases[0] if self.releases else None
        return latest if latest and latest.release.withdrawn and latest.standing == "earlier" else None

    @cached_property
    def bars(self) -> list[Bar]:
        """Oldest first, one a day. The last has the release that is live now."""
        measured = Training.objects.filter(collection=self._collection, report_data__levels__has_key="search")
        by_day = {}
        for training in reversed(measured.select_related("release")[:_TRAININGS]):
            if levels := training.report.levels:
                went_live = training.release and training.release.chosen and levels.candidate is not None
                nights = levels.candidate or 0 if went_live else levels.nights
                by_day[timezone.localdate(training.created)] = training, levels, nights
        rows = list(by_day.values())[-_BARS:]
        if rows and (not self.live or self.live.release.chosen > rows[-1][0].created):  # type: ignore[operator]
            rows[-1] = (*rows[-1][:2], gain_at_release(self.live.release if self.live else None))
        return [Bar.measured(*row) for row in rows]

    @cached_property
    def untrained(self) -> int:
        """People's own feedback. Agents label nearly every search."""
        events = schedule.untrained(self._collection.pk).filter(actor=Actor.PERSON).exclude(kind__in=Signal.values)
        return events.count() + schedule.newly_verified(self._collection.pk).filter(family=None).count()

    @cached_property
    def fixes(self) -> int:
        return Fix.objects.curated().in_force().filter(collection=self._collection, kind__in=CHOOSING_KINDS).count()

    @cached_property
    def rewritten(self) -> int | None:
        """How many questions' answers, if the collection learns from those."""
        if self._collection.methods.get("level", "frozen") == "frozen":
            return None
        rewrites = self._events.standing().filter(kind="rewrite_sentence").exclude(user=None)
        return rewrites.order_by().values("query").distinct().count()

    @cached_property
    def more_needed(self) -> str:
        """What a first training lacks, in the words of its verdict if that is current."""
        latest = Training.objects.filter(collection=self._collection, status=Training.Status.DONE).first()
        if latest and not self.untrained and latest.report.verdict == "too_little" and latest.report.more_needed:
            return describe.more_questions(latest.report.more_needed)
        by_members = self._events.standing().filter(actor=Actor.PERSON, user__in=list(self._collection.roles()))
        judging = by_members.filter(Q(kind__in=judgments.KINDS) | Q(kind="rate", data__value=1)).order_by()
        verified = Fix.objects.verified().in_force().filter(collection=self._collection).exclude(sources=None)
        questions = (judging.values_list("query", flat=True), verified.order_by().values_list("question", flat=True))
        judged = {key_of(question) for some in questions for question in some.distinct()[: 5 * gate.FEWEST_QUESTIONS]}
        lacking = gate.FEWEST_QUESTIONS - len(judged)
        return describe.more_questions(lacking) if lacking > 0 else ""

    @property
    def feedback(self) -> list[tuple[str, list[int]]]:
        """For each stage, the standing events of each kind of actor."""
        given = self._events.standing().exclude(kind__in=(Signal.UNANSWERED, Signal.UNSURE, Signal.REPHRASE))
        rows = given.order_by().values_list("stage", "actor").annotate(Count("pk"))
        counts = Counter({(stage, actor): count for stage, actor, count in rows})
        return [(stage, [counts[stage, actor] for actor in Actor.values]) for stage in STAGES]

    @property
    def has_examples(self) -> bool:
        return Correction.objects.filter(collection=self._collection, user__isnull=False).exists()

    @property
    def _events(self) -> EventQuerySet:
        return Event.objects.filter(collection=self._collection)
