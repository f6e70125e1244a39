"""What the nightly job makes, and the record of each time that it ran."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _
from pgvector.django import VectorField
from pydantic import TypeAdapter

from feedback.schemas.release_config import ReleaseConfig
from feedback.schemas.training_report import Report
from search.models import Collection, Document, Run

_CONFIG, _REPORT = TypeAdapter(ReleaseConfig), TypeAdapter(Report)


class TrainingConfig(models.Model):
    """An owner's choices about training. A collection without a row has the defaults."""

    class Policy(models.TextChoices):
        AUTOMATIC = "automatic", _("Goes live by itself")
        APPROVAL = "approval", _("Waits for my approval")
        TRIAL = "trial", _("Must first win a trial on live searches")

    collection = models.OneToOneField(Collection, models.CASCADE, primary_key=True, related_name="+")
    nightly = models.BooleanField(default=True)
    policy = models.CharField(max_length=10, choices=Policy, default=Policy.AUTOMATIC)

    class Meta:
        db_table = "feedback_flywheel"

    def __str__(self) -> str:
        return self.policy


class Release(models.Model):
    """Trained parts that serve together. Of those that fit the live index, the one chosen last is live."""

    class State(models.TextChoices):
        WAITING = "waiting"  # for the owner
        TRIAL = "trial"
        CHOSEN = "chosen"  # now or earlier
        REJECTED = "rejected"
        REPLACED = "replaced"  # by another, before it was decided on
        PRUNED = "pruned"  # its models are gone

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")  # the one that it beat
    state = models.CharField(max_length=10, choices=State)
    base_encoder = models.CharField(max_length=200)  # the stock models that it started from
    base_reranker = models.CharField(max_length=200)
    encoder = models.CharField(max_length=200)  # of the index that it needs
    recipe_data = models.JSONField(default=dict)
    gain = models.FloatField(default=0)  # over the stock models: the sum of the gains that led to it
    wins = models.PositiveIntegerField(default=0)  # in its trial
    losses = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)
    chosen = models.DateTimeField(null=True)
    withdrawn = models.BooleanField(db_default=False)  # it was rolled back by itself, when complaints rose
    rewarded = models.BooleanField(db_default=False)  # those whose feedback made it have had their credits

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["collection", "number"], name="one_release_a_number")]

    def __str__(self) -> str:
        return f"release {self.number}"

    @property
    def config(self) -> ReleaseConfig:
        return _CONFIG.validate_python(self.recipe_data)

    @config.setter
    def config(self, config: ReleaseConfig) -> None:
        self.recipe_data = _CONFIG.dump_python(config, mode="json", exclude_defaults=True)


class Nudge(models.Model):
    """How far a release moves a passage's vector towards the questions that it answered."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="nudges")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    passage = models.BigIntegerField()  # in the live index, once the memory has caught up with it
    quote = models.TextField()
    events = ArrayField(models.BigIntegerField())  # that it rests on
    shift = VectorField()

    def __str__(self) -> str:
        return self.quote[:60]


class Training(models.Model):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    OPEN = (Status.QUEUED, Status.RUNNING)

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    nightly = models.BooleanField(default=False)
    options = models.JSONField(default=dict)  # the fields of `Options`
    attempts = models.PositiveSmallIntegerField(default=0)
    step = models.CharField(max_length=20, blank=True)
    progress = models.PositiveSmallIntegerField(default=0)  # per cent of the step
    upto = models.BigIntegerField(default=0)  # the latest event that it read, if it was a whole job and has ended
    report_data = models.JSONField(default=dict)
    release = models.OneToOneField(Release, models.SET_NULL, null=True, related_name="training")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["collection"], condition=models.Q(status__in=["queued", "running"]), name="one_open_training"
            )
        ]

    def __str__(self) -> str:
        return f"training {self.pk}"

    @property
    def report(self) -> Report:
        return _REPORT.validate_python(self.report_data)

    @report.setter
    def report(self, report: Report) -> None:
        self.report_data = _REPORT.dump_python(report, mode="json")


class TeamAssignment(models.Model):
    """Which side picked each passage of a run that mixed two releases' rankings."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    release = models.ForeignKey(Release, models.CASCADE, related_name="drafts")  # the one on trial
    teams = models.JSONField()  # by passage: 1 for that one, -1 for the live one

    class Meta:
        db_table = "feedback_draft"

    def __str__(self) -> str:
        return f"Draft for {self.release}"
