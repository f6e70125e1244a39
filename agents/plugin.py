"""How `search` and `feedback`, which know nothing of this app, reach it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import post_save, pre_delete
from django.utils import timezone

from agents import recommending
from agents.models import Agent, Baseline, Review
from agents.profile import serving
from agents.profile.observations import OPTIONS
from agents.review import deference, queue
from agents.schemas import Profile
from feedback import signals as feedback_signals
from feedback.models import Event
from feedback.store.queries import Listing
from search import deferred, plugins, signals, table_cache
from search.core.question import Style
from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Collection, Index, Run
from search.pipeline.resources import Resources
from search.pipeline.runner import Pipeline

_USUAL_STYLE = Message(_("Personalised: the answer has the usual style from the profile under My agent."))
_USUAL_DEPTH = Message(_("Personalised: the search has the usual depth from the profile under My agent."))


class AgentsPlugin(plugins.Plugin):
    def extend_resources(self, run: Run, index: Index, resources: Resources) -> Resources:
        return _personalized(resources, _profile(run.user_id), run)

    def member_resources(self, members: Sequence[plugins.MemberContext]) -> list[Resources]:
        profile = cache(_profile)
        return [_personalized(each.resources, profile(each.run.user_id), each.run) for each in members]

    def extend_pipeline(self, context: plugins.BuildContext, pipeline: Pipeline) -> Pipeline:
        """Say which of the run's options came from the profile."""
        run, notices = context.run, list(pipeline.notices)
        usual = serving.habits(_profile(run.user_id))
        if Style() != usual.style == run.style:
            notices.append(_USUAL_STYLE)
        if "auto" != usual.depth == run.depth:
            notices.append(_USUAL_DEPTH)
        return replace(pipeline, notices=tuple(notices))

    def habits(self, user: User | AnonymousUser) -> plugins.Habits:
        return serving.habits(_profile(user.pk))

    def recommend(self, listing: Listing) -> Message | None:
        return recommending.reason(listing)


def connect() -> None:
    post_save.connect(_run_saved, Run)
    pre_delete.connect(_collection_deleted, Collection)
    signals.run_ended.connect(_run_ended)
    signals.documents_deleted.connect(_documents_deleted)
    signals.runs_deleted.connect(_runs_deleted)
    feedback_signals.given.connect(_given)
    feedback_signals.given.connect(_judged)
    feedback_signals.erased.connect(_erased)


@table_cache.cached(Agent)
def _served_profile(user_id: int) -> Profile | None:
    """None if their agent is switched off."""
    agent = Agent.for_user(user_id)
    return agent.profile if agent.enabled else None


def _profile(user_id: int | None) -> Profile:
    return (_served_profile(user_id) if user_id else None) or Profile()


def _personalized(resources: Resources, profile: Profile, run: Run) -> Resources:
    return replace(resources, personalization=partial(serving.boosts, profile, run.collection_id))


def _run_saved(instance: Run, created: bool, **_: Any) -> None:
    """The review is booked with the run, so that none is lost. An option that came by habit is no evidence for it."""
    run = instance
    if not (created and run.learn) or run.parent_id:
        return
    review = Review(run=run, family=run.family, collection_id=run.collection_id, user_id=run.user_id)
    if not run.user_id:
        review.outcome = Review.Outcome.VISITOR
    elif not (profile := _served_profile(run.user_id)):
        review.outcome = Review.Outcome.OFF
    else:
        before = run.previous or serving.habits(profile)
        usual, given = ({"depth": options.depth, **vars(options.style)} for options in (before, run))
        review.chosen = {name: given[name] for name in OPTIONS if given[name] != usual[name]}
        review.due = timezone.now() + queue.IF_LOST
    review.save()


def _run_ended(run: Run, **_: Any) -> None:
    if run.learn and not run.parent_id:
        deferred.after_reply(lambda: _given(run))


def _given(run: Run, **_: Any) -> None:
    if run.user_id:
        queue.ask_for(Review.objects.filter(family=run.family, user=run.user_id).exclude(outcome__in=Review.CLOSED))


def _judged(run: Run, **_: Any) -> None:
    """It waits for the commit, since it locks other runs."""
    if run.user_id and run.record.edits:
        transaction.on_commit(lambda: deferred.after_reply(lambda: deference.yield_to(run)))


def _erased(events: QuerySet[Event], **_: Any) -> None:
    """An agent says no more about a question whose feedback its user has erased."""
    events = events.filter(run__status=Run.Status.DONE)  # a failed version's are erased by the server
    reviews = Review.objects.filter(family__in=events.values("family"), user__in=events.values("user"))
    reviews = reviews.exclude(outcome__in=Review.CLOSED)
    reviews.update(outcome=Review.Outcome.ERASED)
    _forget(reviews)


def _documents_deleted(ids: Sequence[int], **_: Any) -> None:
    _forget(Review.objects.filter(documents__overlap=list(ids)))


def _runs_deleted(collection_id: int, **_: Any) -> None:
    Agent.objects.filter(collections__contains=[collection_id]).update(stale=True)
    Baseline.objects.filter(collection=collection_id).update(stale=True)
    queue.wake()


def _collection_deleted(instance: Collection, **_: Any) -> None:
    Agent.objects.filter(collections__contains=[instance.pk]).update(stale=True)


def _forget(reviews: QuerySet[Review]) -> None:
    """The sheets go at once, and are read again from what is left."""
    reviews = Review.objects.filter(pk__in=list(reviews.values_list("pk", flat=True)))
    queue.ask_for(reviews)
    reviews.update(sheet_data=None, documents=[])
    Agent.objects.filter(user__in=reviews.values("user")).update(stale=True)
    Baseline.objects.filter(collection__in=reviews.values("collection")).update(stale=True)
