"""The training queue: jobs are asked for by hand, or at night."""

import datetime
from dataclasses import asdict

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from feedback.models import Event, Fix, Memory, Release, Signal, Training, TrainingConfig
from feedback.schemas.release_config import Options
from feedback.schemas.training_report import Report
from search import jobs
from search.models import Collection, Job

TASK = "feedback.tasks.train"
_TEACH_NOTHING = {*Signal.values, "style", "filter"} - {Signal.OPEN_CITATION.value}


def start(collection: Collection, options: Options, wake: bool = True) -> Training:
    """By hand. Raises ValidationError."""
    if options.warm_up and (options.parts or options.berm):
        raise ValidationError(_("A warm-up trains the query encoder, and takes no other option."))
    if options.berm and options.parts and "encoder" not in options.parts:
        raise ValidationError(_("BERM applies only to the part called encoder."))
    if "generator" in options.parts and collection.methods.get("answerer") != "local":
        raise ValidationError(_("The local model does not write this collection's answers. Switch it on in Settings."))
    if not (collection.documents.exists() or collection.jobs.filter(status__in=Job.PENDING).exists()):
        raise ValidationError(_("This collection has no documents yet."))
    if Release.objects.filter(collection=collection, state=Release.State.TRIAL).exists():
        raise ValidationError(_("A release is on trial. Let the trial end, or decide it yourself, before you train."))
    return ask_for(collection.pk, options, wake=wake)


def stop(collection_id: int) -> None:
    """A running job notices within seconds, and publishes nothing."""
    stopped = Training()
    stopped.report = Report("stopped")
    due().filter(collection=collection_id).update(
        status=Training.Status.FAILED, report_data=stopped.report_data, step=""
    )


@transaction.atomic
def ask_for(collection_id: int, options: Options | None = None, nightly: bool = False, wake: bool = True) -> Training:
    """While a collection has a job that is due or running, to ask again gives that one."""
    fields = {"options": asdict(options or Options()), "nightly": nightly}
    training, _ = Training.objects.get_or_create(collection_id=collection_id, status__in=Training.OPEN, defaults=fields)
    if wake:
        jobs.enqueue(TASK, collection_id)
    return training


def due() -> QuerySet[Training]:
    return Training.objects.filter(status__in=Training.OPEN)


def last_night(now: datetime.datetime) -> datetime.datetime:
    tonight = now.replace(hour=settings.WHETSTONE_TRAIN_HOUR, minute=0, second=0, microsecond=0)
    return tonight if tonight <= now else tonight - datetime.timedelta(days=1)


def ask_for_tonights(now: datetime.datetime | None = None) -> None:
    """For each collection with new feedback from before the last training hour, so a missed night is made up."""
    night = last_night(now or timezone.now())
    done = Training.objects.filter(nightly=True, created__gte=night).values("collection")
    off = TrainingConfig.objects.filter(nightly=False).values("collection")
    on_trial = Release.objects.filter(state=Release.State.TRIAL).values("collection")  # a new one would end the trial
    waiting = Memory.objects.exclude(collection__in=done).exclude(collection__in=off).exclude(collection__in=on_trial)
    for collection_id in waiting.values_list("collection", flat=True):
        is_newly_verified = newly_verified(collection_id).filter(decided__lt=night).exists()
        if is_newly_verified or untrained(collection_id).filter(created__lt=night).exists():
            ask_for(collection_id, nightly=True)


def trained_upto(collection_id: int) -> int:
    done = Training.objects.filter(collection=collection_id, status=Training.Status.DONE)
    return done.aggregate(last=Max("upto"))["last"] or 0


def newly_verified(collection_id: int) -> QuerySet[Fix]:
    """Answers verified since the last job. Those from the inbox or an import have no event."""
    verified = Fix.objects.verified().in_force().filter(collection=collection_id)
    last = Training.objects.filter(collection=collection_id, status=Training.Status.DONE).first()
    return verified.filter(decided__gt=last.created) if last else verified


def untrained(collection_id: int) -> QuerySet[Event]:
    """Members' feedback that no job has read."""
    events = Event.objects.filter(collection=collection_id, pk__gt=trained_upto(collection_id), user__isnull=False)
    return events.exclude(kind__in=_TEACH_NOTHING)
