from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils.translation import gettext_lazy as _
from pydantic import TypeAdapter

from agents.schemas import Observation, Opinion, Profile, Ruling
from feedback.models import Template
from search.core import edits as v
from search.messages import Message
from search.models import Collection, Document, Run

PROFILE, RULINGS = TypeAdapter(Profile), TypeAdapter(dict[str, Ruling])
OBSERVATION, OPINION = TypeAdapter(Observation), TypeAdapter(Opinion)


class ReviewSuperseded(Exception):
    """Something has happened to a run during its review, so it is to be reviewed again."""


class Agent(models.Model):
    """A user without a row has the defaults."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    enabled = models.BooleanField(default=True)
    may_apply = models.BooleanField(default=False)
    since = models.DateTimeField(null=True)  # when it was last reset or switched on again
    profile_data = models.JSONField(default=dict)
    ruling_data = models.JSONField(default=dict)  # by the belief's key
    collections = ArrayField(models.BigIntegerField(), default=list)  # that the profile draws on
    stale = models.BooleanField(default=False)  # some of its evidence is gone
    day = models.DateField(null=True)  # on which it last called a language model
    calls = models.PositiveIntegerField(default=0)  # on that day

    class Meta:
        indexes = [models.Index(fields=["user"], condition=models.Q(stale=True), name="agent_stale")]

    def __str__(self) -> str:
        return f"Agent of {self.user}"

    @classmethod
    def for_user(cls, user_id: int) -> "Agent":
        return cls.objects.filter(user=user_id).first() or cls(user_id=user_id)

    @property
    def profile(self) -> Profile:
        return PROFILE.validate_python(self.profile_data)

    @property
    def rulings(self) -> dict[str, Ruling]:
        return RULINGS.validate_python(self.ruling_data)


class Baseline(models.Model):
    """What a collection's members have in common: how a match and each weak signal foretell their judgments."""

    collection = models.OneToOneField(Collection, models.CASCADE, primary_key=True, related_name="+")
    weights = models.JSONField(default=dict)
    stale = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Baseline of {self.collection}"


class Review(models.Model):
    """An agent's work on one question, with all the asker's versions of its answer."""

    class Outcome(models.TextChoices):
        WAITING = "waiting", _("Not reviewed yet")
        LABELLED = "labelled", _("Gave feedback")
        APPLIED = "applied", _("Corrected the answer")
        CORRECTED = "corrected", _("You corrected it yourself")
        UNSURE = "unsure", _("Not sure enough of anything")
        NO_EVIDENCE = "no_evidence", _("No passages to judge")
        FAILED = "failed", _("The search or its review failed")
        OFF = "off", _("Switched off")
        VISITOR = "visitor", _("Visitors have no agent")
        NO_ACCESS = "no_access", _("No access to the collection")
        ERASED = "erased", _("You erased feedback on it")
        RESET = "reset", _("Forgotten in a reset")

    CLOSED = (Outcome.OFF, Outcome.RESET, Outcome.VISITOR)  # such a run is never looked at again

    run = models.OneToOneField(Run, models.CASCADE, related_name="+")  # the first version
    family = models.UUIDField(db_index=True)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+", db_index=False)
    created = models.DateTimeField(auto_now_add=True)
    due = models.DateTimeField(null=True)
    changes = models.PositiveIntegerField(default=0)  # counts what has made it due
    outcome = models.CharField(max_length=12, choices=Outcome, default=Outcome.WAITING)
    chosen = models.JSONField(default=dict)  # the options in which the asker departed from their habits
    opinion_data = models.JSONField(null=True)
    sheet_data = models.JSONField(null=True)
    documents = ArrayField(models.BigIntegerField(), default=list)  # that the observation is about
    # Of the observation's evidence: 1 with a judgment, less with only weak signals.
    strength = models.FloatField(default=0)
    worth = models.FloatField(default=0)  # how much its best question would have taught

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["user", "-id"], name="review_history"),
            models.Index(fields=["due"], condition=models.Q(due__isnull=False), name="review_due"),
            GinIndex(fields=["documents"], name="review_documents"),
        ]

    def __str__(self) -> str:
        return f"Review of {self.run}"

    @property
    def opinion(self) -> Opinion:
        return OPINION.validate_python(self.opinion_data or {})

    def hold(self, **fields: object) -> None:
        """Lock it, after all else that the transaction locks, and set the fields. Raises ReviewSuperseded."""
        if not Review.objects.filter(pk=self.pk, changes=self.changes).update(changes=self.changes, **fields):
            raise ReviewSuperseded


class Proposal(models.Model):
    """Edits that an agent expects its user to agree with. Those that it may not show still measure its agreement."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="proposals")
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")  # that the reason may name
    stage = models.CharField(max_length=10)
    rule = models.CharField(max_length=20)  # that made it
    edit_data = models.JSONField()
    reason_data = models.JSONField()
    confidence = models.FloatField()
    matters = models.BooleanField(default=True)  # it could change the answer
    offered = models.BooleanField(default=False)
    asks = models.BooleanField(default=False)  # it is put as a question
    applied = ArrayField(models.CharField(max_length=32), default=list)  # the ids of its edits, if the agent made them
    dismissed = models.BooleanField(default=False)
    agreed = models.BooleanField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.reason)

    @property
    def edits(self) -> list[v.Edit]:
        return v.parse(self.edit_data)

    @property
    def settled(self) -> bool:
        return bool(self.applied) or self.dismissed or self.agreed is not None

    @property
    def reason(self) -> Message:
        return Message(**self.reason_data)


class DraftDecision(models.Model):
    """A user has saved or declined a template that their agent drafted, so it does not ask again."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=32)  # a digest, so it holds no words
    template = models.ForeignKey(Template, models.SET_NULL, null=True, related_name="+")  # that they saved

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_decision_a_draft")]

    def __str__(self) -> str:
        return self.key
