"""Fixes: decisions about a question that hold without proof. Votes, by contrast, are evidence."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from feedback.models.events import Event
from feedback.models.memory import LoggedQuery
from feedback.models.people import OwnedFeedback
from search.core.fixes import VERIFIED_KINDS
from search.models import Collection, Document


class FixQuerySet(models.QuerySet["Fix"]):
    def current(self) -> "FixQuerySet":
        """Those in force, and those that wait for review."""
        return self.filter(retired=False, replaced_by=None)

    def in_force(self) -> "FixQuerySet":
        return self.current().filter(stale=False)

    def verified(self) -> "FixQuerySet":
        """The collection's verified answers."""
        return self.filter(shared=True, kind__in=VERIFIED_KINDS)

    def curated(self) -> "FixQuerySet":
        """All that owners may see and retire."""
        return self.filter(shared=True).exclude(kind=Fix.Kind.CONFIRMATION)


class Fix(models.Model):
    """It goes when its event does. A verified answer has none: like a document, it belongs to the collection."""

    class Kind(models.TextChoices):
        QUOTE = "quote", _("Quoted answer")
        WRITTEN = "written", _("Written answer")
        PIN = "pin", _("Pin")
        EXCLUSION = "exclusion", _("Exclusion")
        PLAN = "plan", _("Corrected plan")
        CONFIRMATION = "confirmation", _("Good answer")  # a thumbs-up. It never holds, and bounds those that do

    class State(models.TextChoices):
        IN_FORCE = "in_force", _("In force")
        NEEDS_REVIEW = "needs_review", _("Needs review")
        RETIRED = "retired", _("Retired")
        REPLACED = "replaced", _("Replaced")

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    visitor = models.CharField(max_length=64, blank=True)
    shared = models.BooleanField(default=False)  # as its author was told, so a later promotion reveals nothing
    kind = models.CharField(max_length=12, choices=Kind)
    event = models.ForeignKey(Event, models.CASCADE, null=True, related_name="fixes")
    family = models.UUIDField(null=True)  # of the run that it was made in
    edits = ArrayField(models.CharField(max_length=32), default=list)  # to undo any of these withdraws it
    question = models.TextField()
    text = models.TextField(blank=True)  # of a written answer
    steps = models.JSONField(default=list)  # of a plan: each has an id, a text and an answer
    inherits = ArrayField(models.BigIntegerField(), default=list)  # the restrictions of these documents
    replaced_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    retired = models.BooleanField(default=False)
    stale = models.BooleanField(default=False)  # a source has changed or gone, and an owner must review it
    orphaned = models.BooleanField(default=False)  # a restriction that it was under went with its document
    served = models.PositiveIntegerField(default=0)  # in searches that were not private
    decided = models.DateTimeField(default=timezone.now)  # when it was made, edited or last reviewed

    objects = FixQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["family"], name="fix_family")]

    def __str__(self) -> str:
        return self.question

    @property
    def state(self) -> "Fix.State":
        if self.retired or self.replaced_by_id:
            return Fix.State.RETIRED if self.retired else Fix.State.REPLACED
        return Fix.State.NEEDS_REVIEW if self.stale else Fix.State.IN_FORCE


class FixSource(models.Model):
    """A passage that a fix names. Without its document it has only a name."""

    fix = models.ForeignKey(Fix, models.CASCADE, related_name="sources")
    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    name = models.TextField()  # the document's source
    passage = models.BigIntegerField(default=0)  # in the live index, once the memory has caught up with it
    text = models.TextField()
    quote = models.TextField(blank=True)  # the chosen words, if they are not all of the text
    version = models.DateTimeField(null=True)  # the document's, when the text was last seen in it
    newest = models.BigIntegerField(default=0)  # of the document's passages then. Only a later one can succeed this

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Wording(OwnedFeedback):
    """A question that a fix is for or, after "Not what I asked", is not for. Its own have no person and no event."""

    fix = models.ForeignKey(Fix, models.CASCADE, related_name="wordings")
    topic = models.ForeignKey(LoggedQuery, models.CASCADE, related_name="wordings")
    key = models.CharField(max_length=64)  # the same for the same words, whatever their case and punctuation
    fits = models.BooleanField(default=True)
    shared = models.BooleanField(default=True)  # with all whom the fix holds for
    event = models.ForeignKey(Event, models.CASCADE, null=True, related_name="wordings")

    class Meta:
        indexes = [models.Index(fields=["collection", "key"], name="wording_key")]

    def __str__(self) -> str:
        return str(self.topic)
