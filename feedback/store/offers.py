"""Template matching: find and rank the templates whose patterns fit a question."""

import random
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, runtime_checkable

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q
from django.utils.text import Truncator

from feedback.models import Exposure, Install, PatternKey, Template, Use
from feedback.schemas.patterns import Asked, fill, first_fit
from feedback.store import queries
from feedback.store.instantiate import Instantiation, instantiate_template
from feedback.store.queries import Listing
from search import plugins
from search.core import edits as v
from search.core.conversation import own_words
from search.core.record import Record
from search.messages import Message, Problem
from search.models import Run
from search.runs import execution
from search.runs.editing import unsaved_child

SHOWN = 3
_CANDIDATES = 40  # of the best whose words the question has, and as many of the newest
_PREVIEW_CHARS = 160  # characters of the answer that an unbought template would give, at most
_HARMFUL = 0.4  # a template whose whole interval is below this is offered only to those who installed it


@runtime_checkable
class Recommender(Protocol):
    """A hook that a plug-in may have."""

    def recommend(self, listing: Listing) -> Message | None:
        """Why the listing's person should take the template, if they should."""


@dataclass
class Offer:
    listing: Listing
    slots: dict[str, str]
    run: Run

    @cached_property
    def fit(self) -> Instantiation:
        return instantiate_template(self.listing.redacted_spec(), self.slots, self.run)

    @cached_property
    def preview(self) -> Record | None:
        """What the run would become. Show only `after` and `searches`, which respect a price."""
        try:
            return execution.preview(unsaved_child(self.run, self.fit.edits))
        except (Problem, v.Refused):
            return None

    @property
    def after(self) -> str:
        answer = self.preview.answer if self.preview else ""
        return Truncator(answer).chars(min(_PREVIEW_CHARS, 1 + len(answer) // 2)) if self.listing.is_locked else answer

    @property
    def searches(self) -> list[str]:
        plan = None if self.listing.is_locked else self.preview and self.preview.plan
        return [plan.filled(step) for step in plan.subqueries] if plan else []

    @property
    def skipped(self) -> list[str]:
        return [notice.translated() for notice in self.fit.skipped]

    @cached_property
    def recommendation(self) -> Message | None:
        """Why the person's agent recommends it, if it does."""
        recommenders = (plugin for plugin in plugins.installed() if isinstance(plugin, Recommender))
        return next(filter(None, (plugin.recommend(self.listing) for plugin in recommenders)), None)


def match_template(listing: Listing, run: Run) -> Offer | None:
    plan = run.record.plan if run.status == Run.Status.DONE else None
    slots = first_fit(listing.about.patterns, Asked(own_words(plan.standalone))) if plan else None
    return None if slots is None else Offer(listing, slots, run)


def matching_offers(user: User, run: Run, automatic: bool = False) -> list[Offer]:
    """Installed ones first, then by proven benefit, then the most exact. One already in the run is left out."""
    if run.status != Run.Status.DONE or not run.record.plan:
        return []
    asked = Asked(own_words(run.record.plan.standalone))
    pattern_keys = PatternKey.objects.filter(anchor__in=asked.keys, keys__contained_by=asked.keys)
    installs = Install.objects.filter(user=user, **{"automatic": True} if automatic else {})
    if automatic and not installs.exists():
        return []
    if not (versions := list(pattern_keys.values_list("version", flat=True))):
        return []
    templates = queries.visible_templates(user).filter(
        Q(author=user, latest__in=versions) | Q(~Q(author=user), published__in=versions)
    )
    templates = templates.filter(~Q(visibility=Template.Visibility.COLLECTION) | Q(collection=run.collection_id))
    if standing := [applied.id for applied in run.record.edits]:
        templates = templates.exclude(
            pk__in=Use.objects.filter(family=run.family, edits__overlap=standing).values("template")
        )
    templates = templates.annotate(installed=Exists(installs.filter(template=OuterRef("pk"))))
    templates = templates.filter(Q(installed=True) if automatic else Q(installed=True) | Q(high__gte=_HARMFUL))
    tried = list(templates.order_by("-installed", "-low", "pk")[:_CANDIDATES])
    if len(tried) == _CANDIDATES:
        tried += [template for template in templates.order_by("-pk")[:_CANDIDATES] if template not in tried]
    offers = []
    for template in tried:
        listing = Listing(template, user)
        if (slots := first_fit(listing.about.patterns, asked)) is not None:
            order = (not template.installed, -template.low, sum(map(len, slots.values())))
            offers.append((order, Offer(listing, slots, run)))
    return [offer for _, offer in sorted(offers, key=lambda pair: pair[0])]


def select_offers(user: User, run: Run, starters: bool = True) -> list[Offer]:
    """Those to show. The last place goes to a newcomer by lot, which could otherwise never prove itself."""
    distinct: dict[str, Offer] = {}
    for offer in matching_offers(user, run):  # of several with the same steps, the best is enough
        if starters or not offer.listing.template.starter:
            distinct.setdefault(fill(repr(offer.listing.redacted_spec().steps), offer.slots), offer)
    ranked = list(distinct.values())
    shown, others = ranked[: SHOWN - 1], ranked[SHOWN - 1 :]
    newcomers = [offer for offer in others if offer.listing.template.people < queries.NEW_BELOW]
    shown += [random.Random(run.family.int).choice(newcomers)] if newcomers else others[:1]
    shown = [offer for offer in shown if offer.fit.edits]
    if run.learn and run.user_id == user.pk:
        seen = (Exposure(template=offer.listing.template, user=user) for offer in shown if not offer.listing.is_own)
        Exposure.objects.bulk_create(seen, ignore_conflicts=True)
    return shown
