"""Offers: the templates that fit a question and would improve its answer, in order."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Protocol, runtime_checkable

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from feedback.models import Exposure, Install, PatternKey, Template, Use
from feedback.schemas.patterns import fill
from feedback.schemas.template_spec import checked_slots
from feedback.store import examples, queries
from feedback.store.improvement import improvement
from feedback.store.instantiate import Instantiation, instantiate_template
from feedback.store.matching.lookup import Lookup
from feedback.store.queries import Listing
from feedback.store.subjects import are_mentioned
from search import limits, plugins, rates
from search.core import edits as v
from search.core.conversation import own_words
from search.core.record import Record
from search.index.corpus import PostgresCorpus
from search.index.pooled import PooledCorpus
from search.inference.remote_encoder import is_remote
from search.messages import Message, Problem
from search.models import Index, Run
from search.runs import execution
from search.runs.editing import unsaved_child

SHOWN = 3
_PREVIEWED = 4  # for one question, at most
_SURELY = 0.85
_CANDIDATES = 40  # of the best that fit, and as many of the newest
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
    chance: float = 1.0  # that the template fits the question

    @property
    def is_filled(self) -> bool:
        return all(self.slots.values())

    @cached_property
    def fit(self) -> Instantiation:
        if not self.is_filled:
            return Instantiation([], [])
        return instantiate_template(
            self.listing.redacted_spec(), self.slots, self.run, self.listing.template.collection_id
        )

    @cached_property
    def preview(self) -> Record | None:
        """What the run would become. Show only `after` and `searches`, which respect a price."""
        try:
            return execution.preview(unsaved_child(self.run, self.fit.edits)) if self.fit.edits else None
        except (Problem, v.Refused):
            return None

    @cached_property
    def finds_its_subjects(self) -> bool:
        if not self.fit.subjects:
            return True
        return bool(self.preview and self._corpus and are_mentioned(self.fit.subjects, self.preview, self._corpus))

    @cached_property
    def improvement(self) -> Message | None:
        """How the answer would be better, if it likely would."""
        if not (self.preview and self._corpus and self.finds_its_subjects):
            return None
        return improvement(self.run.record, self.preview, self.listing.about.patterns, self._corpus)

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

    @cached_property
    def _corpus(self) -> PooledCorpus | None:
        corpora = [PostgresCorpus(each, self.run.hidden) for each in _indexes(self.run)]
        return PooledCorpus(corpora, corpora, corpora[0].encoder) if corpora else None


def count_request(user: User) -> None:
    """Before matching. It is apart from questions, since every answer's page asks for offers. Raises Busy."""
    refusal = _("That is too many requests for templates in one minute. Wait a little, then try again.")
    rates.count(f"offers:{user.pk}", settings.WHETSTONE_RATE_LIMIT or limits.QUESTIONS_PER_MINUTE, 60, refusal)


def question_of(run: Run) -> str:
    """Blank unless the run is done."""
    return own_words(run.record.plan.standalone) if run.status == Run.Status.DONE and run.record.plan else ""


def chosen_offer(listing: Listing, run: Run, slots: Mapping[str, str] | None = None) -> Offer:
    """A template that someone has picked, with their slots or else the likeliest. Raises ValidationError or Busy."""
    count_request(listing.user)
    if not question_of(run):
        raise ValidationError(_("Only a finished search can be corrected."))
    if slots is not None:
        return Offer(listing, checked_slots(slots, listing.about.slots), run)
    lookup, template = _lookup(listing.user, run), listing.template
    only = Template.objects.filter(pk=template.pk)
    if matched := _matched(listing.user, run, only, lookup, _patterns(listing.user, run), are_few=True):
        return Offer(listing, matched[0].slots, run, matched[0].chance)
    guessed = lookup.guess(listing.about.patterns[0], template.pk)
    return Offer(listing, {name: guessed[name] for name in listing.about.slots}, run, chance=0)


def matching_offers(user: User, run: Run, automatic: bool = False, starters: bool = True) -> list[Offer]:
    """Installed ones first, then by proven benefit, then the most exact. One already in the run is left out.

    To apply by itself, a template must fit all but surely, and by its author's own patterns.
    """
    installs = Install.objects.filter(user=user, **{"automatic": True} if automatic else {})
    if not question_of(run) or (automatic and not installs.exists()):
        return []
    templates = queries.visible_templates(user).filter(Q() if starters else Q(starter=None))
    templates = templates.filter(~Q(visibility=Template.Visibility.COLLECTION) | Q(collection__in=run.searched))
    if standing := [applied.id for applied in run.record.edits]:
        templates = templates.exclude(
            pk__in=Use.objects.filter(family=run.family, edits__overlap=standing).values("template")
        )
    installed = Q(pk__in=installs.values("template"))
    templates = templates.filter(installed if automatic else installed | Q(high__gte=_HARMFUL))
    patterns = _patterns(user, run, learned=not automatic)
    matched = _matched(user, run, templates, _lookup(user, run), patterns, are_few=automatic)
    return [offer for offer in matched if not automatic or offer.chance >= _SURELY]


def select_offers(user: User, run: Run, matched: Sequence[Offer]) -> list[Offer]:
    """Those to show, which their previews prove to help.

    The last place goes to a newcomer by lot, which could otherwise never prove itself.
    """
    distinct: dict[str, Offer] = {}
    for offer in matched:  # of several with the same steps, the best is enough
        distinct.setdefault(fill(repr(offer.listing.redacted_spec().steps), offer.slots), offer)
    ranked = list(distinct.values())
    tried, others = ranked[: _PREVIEWED - 1], ranked[_PREVIEWED - 1 :]
    shown = list(islice((offer for offer in tried if offer.improvement), SHOWN - 1))
    others = [*tried[tried.index(shown[-1]) + 1 :], *others] if len(shown) == SHOWN - 1 else others
    newcomers = [offer for offer in others if offer.listing.template.people < queries.NEW_BELOW]
    last = [random.Random(run.family.int).choice(newcomers)] if newcomers else others[:1]
    shown += [offer for offer in last if offer.improvement]
    if not run.is_private and run.user_id == user.pk:
        seen = (Exposure(template=offer.listing.template, user=user) for offer in shown if not offer.listing.is_own)
        Exposure.objects.bulk_create(seen, ignore_conflicts=True)
    return shown


def _indexes(run: Run) -> list[Index]:
    """Of the collections that it searches, the leading one's first."""
    live = Index.objects.filter(collection__in=run.searched, state=Index.State.LIVE).order_by("pk")
    return sorted(live.select_related("collection"), key=lambda index: index.collection_id != run.collection_id)


def _lookup(user: User, run: Run) -> Lookup:
    """One collection's patterns and wordings must not go to an embedding server that only another uses."""
    indexes = _indexes(run)
    is_shared = len({index.encoder for index in indexes}) == 1
    index = next((index for index in indexes if is_shared or not is_remote(index.encoder)), None)
    return Lookup(question_of(run), index, examples.in_force(user, run.searched))


def _patterns(user: User, run: Run, learned: bool = True) -> QuerySet[PatternKey]:
    """Of each template, those of the version that the user sees, and the wordings of its kept uses."""
    own = Q(version__template__author=user)
    seen = Q(own, version=F("version__template__latest")) | Q(~own, version=F("version__template__published"))
    patterns = PatternKey.objects.patterns().filter(seen)
    wordings = examples.in_force(user, run.searched).wordings()
    return patterns | PatternKey.objects.filter(pk__in=wordings.values("pk")) if learned else patterns


def _matched(
    user: User, run: Run, templates: QuerySet[Template], lookup: Lookup, patterns: QuerySet[PatternKey], are_few: bool
) -> list[Offer]:
    patterns = patterns.filter(version__template__in=templates.values("pk"))
    if not (matches := lookup.matches(patterns, are_few)):
        return []
    texts = defaultdict(list)
    for template_id, text in patterns.filter(text__in=matches).order_by("pk").values_list("version__template", "text"):
        texts[template_id].append(text)
    installed = Exists(Install.objects.filter(user=user, template=OuterRef("pk")))
    having = Template.objects.filter(pk__in=texts).select_related("author", "latest", "published")
    having = having.annotate(installed=installed)
    tried = list(having.order_by("-installed", "-low", "pk")[:_CANDIDATES])
    if len(tried) == _CANDIDATES:
        tried += [template for template in having.order_by("-pk")[:_CANDIDATES] if template not in tried]
    offers = []
    for template in tried:
        listing = Listing(template, user)
        wanted = listing.about.slots  # which a wording from an earlier version may lack
        if fits := [matches[text] for text in texts[template.pk] if matches[text].slots.keys() >= set(wanted)]:
            best = max(fits, key=lambda match: match.chance)
            slots = {name: best.slots[name] for name in wanted}
            order = (not template.installed, -template.low, -best.chance, sum(map(len, slots.values())))
            offers.append((order, Offer(listing, slots, run, best.chance)))
    return [offer for _order, offer in sorted(offers, key=lambda pair: pair[0])]
