"""Every change to which release is live. Each is one row's update, under the collection's lock."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from feedback import memory_queue
from feedback.models import Release, TrainingConfig
from feedback.releases import serving
from feedback.schemas.release_config import ReleaseConfig
from feedback.schemas.training_report import Report
from search.index import lifecycle, writing
from search.inference import store
from search.ingest import queue
from search.models import Collection, Index


def training_config(collection_id: int | None) -> TrainingConfig:
    return TrainingConfig.objects.filter(collection=collection_id).first() or TrainingConfig(
        collection_id=collection_id
    )


@transaction.atomic
def configure(collection: Collection, **fields: Any) -> TrainingConfig:
    """A trial that is no longer wanted ends, and its release waits for the owner."""
    row, _made = TrainingConfig.objects.update_or_create(collection=collection, defaults=fields)
    if row.policy != TrainingConfig.Policy.TRIAL:
        undecided(collection.pk).update(state=Release.State.WAITING)
    return row


def undecided(collection_id: int | None) -> QuerySet[Release]:
    return Release.objects.filter(collection=collection_id, state__in=[Release.State.WAITING, Release.State.TRIAL])


def publish(
    index: Index,
    live: Release | None,
    config: ReleaseConfig,
    report: Report,
    store_nudges: Callable[[Release, Index], None] | None = None,
) -> Release:
    """Store a candidate that has passed, and do with it as the owner has set. Call it holding the collection's lock."""
    assert index.collection_id
    if not live:  # the stock models become a release, to roll back to
        models = {"base_encoder": index.encoder, "base_reranker": index.reranker, "encoder": index.encoder}
        live = _save_numbered(
            Release(collection_id=index.collection_id, state=Release.State.CHOSEN, chosen=timezone.now(), **models)
        )
    undecided(index.collection_id).update(state=Release.State.REPLACED)
    release = Release(collection_id=index.collection_id, parent=live, state=Release.State.WAITING)
    release.base_encoder, release.base_reranker = live.base_encoder, live.base_reranker
    release.config, release.encoder = config, config.encoder or live.base_encoder
    release.gain = live.gain + (report.gain.mean if report.gain and report.verdict == "better" else 0)
    policy = TrainingConfig.Policy.APPROVAL if report.needs_approval else _policy(live, release, report)
    if policy == TrainingConfig.Policy.TRIAL:
        release.state = Release.State.TRIAL
    _save_numbered(release)
    if config.nudge and store_nudges:
        store_nudges(release, index)
    if config.nudge and release.encoder == live.encoder:  # those of questions that this job had no time to read
        copies = list(live.nudges.exclude(passage__in=release.nudges.values("passage")))
        for nudge in copies:
            nudge.pk, nudge.release = None, release
        release.nudges.bulk_create(copies, 500)
    memory_queue.mark_stale(index.collection_id)  # feedback may have been withdrawn meanwhile
    if policy == TrainingConfig.Policy.AUTOMATIC:
        choose(release)
    return release


@transaction.atomic
def choose(release: Release) -> None:
    """Approve a release, or roll back to it. Raises ValidationError."""
    writing.lock(release.collection_id)
    release.refresh_from_db()
    index = release.collection.live_index()
    if release.state == Release.State.PRUNED:
        raise ValidationError(_("That release's models have been cleared out."))
    if not (index and fits(release, index)):
        raise ValidationError(_("That release was trained from other models than the collection has now."))
    undecided(release.collection_id).update(state=Release.State.REPLACED)  # they were compared with another
    release.state, release.chosen = Release.State.CHOSEN, timezone.now()
    release.save(update_fields=["state", "chosen"])
    lifecycle.retire(release.collection.indexes.filter(state=Index.State.FAILED))
    lifecycle.reconsider(release.collection_id)
    queue.wake(release.collection_id)


def fits(release: Release, index: Index) -> bool:
    live = serving.live(index) if index.encoder.startswith(store.TRAINED) else None
    return (release.base_encoder, release.base_reranker) == (
        live.base_encoder if live else index.encoder,
        index.reranker,
    )


def reject(release: Release) -> None:
    """Raises ValidationError."""
    if not undecided(release.collection_id).filter(pk=release.pk).update(state=Release.State.REJECTED):
        raise ValidationError(_("That release is not waiting for a decision."))
    release.state = Release.State.REJECTED


def _policy(live: Release, release: Release, report: Report) -> str:
    """The owner's, unless it cannot apply."""
    policy = training_config(live.collection_id).policy
    if policy == TrainingConfig.Policy.TRIAL:  # which needs two rankings of one index
        same_index = release.encoder == live.encoder
        fitting = bool(report.gain) and same_index and _answer_parts(release) == _answer_parts(live)
    else:  # the same feedback would bring back what the owner has rolled back or turned down
        later = Release.objects.filter(collection=live.collection_id, number__gt=live.number)
        declined = later.exclude(state=Release.State.REPLACED)
        fitting = not any(_went_further(other, live) for other in declined)
    return policy if fitting and report.verdict == "better" else TrainingConfig.Policy.APPROVAL


def _went_further(release: Release, live: Release) -> bool:
    learned_answers = _answer_parts(release) != _answer_parts(live)
    refitted_answers = release.config.answer_weights != live.config.answer_weights
    return release.withdrawn or release.gain > live.gain or learned_answers or refitted_answers


def _answer_parts(release: Release) -> tuple[object, ...]:
    """What it has learned from answers, which adds nothing to its gain in ranking."""
    return release.config.taught_encoder, release.config.adapter


def _save_numbered(release: Release) -> Release:
    last = Release.objects.filter(collection=release.collection_id).aggregate(last=Max("number"))["last"]
    release.number = 0 if last is None else last + 1
    release.save()
    return release
