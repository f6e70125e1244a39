"""The training job. Only its last step changes anything, so a kill at any point does no harm."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace

from django.conf import settings
from django.db import transaction
from django.db.models import Max

from feedback.models import Event, Release, Training
from feedback.releases import actions, pruning, serving
from feedback.schemas.release_config import Options, ReleaseConfig
from feedback.schemas.training_report import Report
from feedback.training import schedule
from feedback.training.budget import Clock
from feedback.training.offline_eval import Evaluator, Progress
from feedback.training.selection import Outcome, ReleaseSelection, load_context
from feedback.training.warmup import warm_up
from search import jobs
from search.index import writing
from search.inference.remote_encoder import is_remote
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Index

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
_HISTORY = 20
_KILLED = _("The worker stopped again and again during this training. It may need more memory.")


def _next_in_line() -> list[int]:
    return [training.collection_id] if (training := schedule.due().last()) else []


def _give_up(collection_id: int, problem: Problem) -> bool:
    for training in Training.objects.filter(collection=collection_id, status=Training.Status.RUNNING):
        _end(training, Training.Status.FAILED, Report("failed", problem=problem.message))
    return True


@jobs.job_kind(schedule.TASK, jobs.Lock.TRAINING, due=_next_in_line, give_up=_give_up, exclusive=True)
def work(collection_id: int, watch: Progress | None = None) -> bool:
    if not (training := schedule.due().filter(collection=collection_id).first()):
        return True
    training.upto = Event.objects.filter(collection=collection_id).aggregate(last=Max("pk"))["last"] or 0
    row = schedule.due().filter(pk=training.pk)
    try:
        row.update(status=Training.Status.RUNNING)
        jobs.count_attempt(row, "attempts", MOST_ATTEMPTS, _KILLED)
        _train(training, _progress_callback(training, watch))
    except jobs.Stopped:
        log.info("The training was stopped, or its collection deleted.")
    finally:
        pruning.prune()
    return True


def _train(training: Training, progress: Progress) -> None:
    collection, clock = training.collection, Clock(60 * settings.WHETSTONE_TRAIN_MINUTES)
    if not ((index := collection.live_index()) and index.passage_count):
        raise Problem(_("This collection has no documents yet."))
    live, options = serving.live(index), Options(**training.options)
    config, base = (live.config, live.base_encoder) if live else (ReleaseConfig(), index.encoder)
    evaluator = Evaluator(index, clock, progress)
    if options.warm_up and config != ReleaseConfig():
        raise Problem(_("A trained release is live, so there is nothing to warm up."))
    if options.warm_up and is_remote(base):
        raise Problem(_("A warm-up trains the embedding model, and this collection's is on the embedding server."))
    if options.warm_up:
        outcome = warm_up(evaluator, config, base)
    else:
        earlier = Training.objects.filter(collection=collection, status=Training.Status.DONE)[:_HISTORY]
        context = load_context(evaluator, config, base, training.upto, options, [job.report for job in earlier])
        outcome = ReleaseSelection(context).select_release()
    if (
        trouble := evaluator.base_resources.encoder().error
    ):  # some searches went by keywords alone, so the test was not fair
        raise Problem(trouble.template, **trouble.values)
    with transaction.atomic():
        if not (writing.lock(collection.pk) and schedule.due().filter(pk=training.pk).select_for_update()):
            raise jobs.Stopped
        if outcome.config and not _is_current(index, live):
            outcome = Outcome(replace(outcome.report, verdict="outdated"))
        if not (options.parts or options.warm_up or outcome.report.verdict == "outdated"):
            Training.objects.filter(pk=training.pk).update(upto=training.upto)
        if outcome.config:
            store_nudges = outcome.shifts.store if outcome.shifts else None
            training.release = actions.publish(index, live, outcome.config, outcome.report, store_nudges)
        _end(training, Training.Status.DONE, replace(outcome.report, seconds=round(clock.spent)))


def _is_current(index: Index, live: Release | None) -> bool:
    """Whether the candidate's rival still serves, and is not about to give way to another."""
    indexes = Index.objects.filter(collection=index.collection_id, state__in=[Index.State.LIVE, Index.State.BUILDING])
    return [other.release for other in indexes] == [index.release] and serving.live(index) == live


def _progress_callback(training: Training, watch: Progress | None) -> Callable[[str, float], None]:
    last = ("", 0.0)

    def report(step: str, share: float) -> None:
        nonlocal last
        if step != last[0] or time.monotonic() > last[1] + 1:
            last = step, time.monotonic()
            if not schedule.due().filter(pk=training.pk).update(step=step, progress=int(100 * share)):
                raise jobs.Stopped
            if watch:
                watch(step, share)

    return report


def _end(training: Training, status: Training.Status, report: Report) -> None:
    training.report = report
    ended = {"status": status, "report_data": training.report_data, "step": "", "progress": 0}
    release = training.release if status == Training.Status.DONE else None
    schedule.due().filter(pk=training.pk).update(**ended, release=release)
