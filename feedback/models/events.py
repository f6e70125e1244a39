from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils.translation import gettext_lazy as _

from feedback.models.people import OwnedFeedback
from search.models import Run


class Actor(models.TextChoices):
    PERSON = "person", _("Person")
    AGENT = "agent", _("Agent")
    TEMPLATE = "template", _("Template")


class Signal(models.TextChoices):
    """The kinds of event that are not edits."""

    OPEN_CITATION = "open_citation"
    DWELL = "dwell"
    COPY = "copy"
    COMPLAINT = "complaint"
    REPHRASE = "rephrase"
    UNANSWERED = "unanswered"
    UNSURE = "unsure"
    TEMPLATE = "template"  # one was used or saved in a federated run, whose plan is logged nowhere


class EventQuerySet(models.QuerySet["Event"]):
    def with_retracted(self) -> "EventQuerySet":
        return self.annotate(retracted=models.Exists(Event.objects.filter(retracts=models.OuterRef("pk"))))

    def standing(self) -> "EventQuerySet":
        """Those that may be learned from."""
        return self.filter(retraction=None, retracts=None, blanked=False)


class Event(OwnedFeedback):
    """An edit or a weak signal. A trigger refuses any change to a row except its blanking; see `log.erasing`.

    A passage is known by its document and its words, so that the event outlives any index.
    """

    created = models.DateTimeField(auto_now_add=True)
    actor = models.CharField(max_length=10, choices=Actor, default=Actor.PERSON)
    run = models.ForeignKey(Run, models.CASCADE, related_name="events")  # the version that an edit made
    seen = models.UUIDField()  # the version that was on show
    family = models.UUIDField()
    release = models.CharField(max_length=64, blank=True)
    question = models.TextField()
    query = models.TextField()  # the question, with what it borrows from earlier turns filled in
    stage = models.CharField(max_length=10)
    kind = models.CharField(max_length=20)  # an edit's `op`, or a `Signal`
    edit = models.CharField(max_length=32, blank=True)  # its id in runs
    data = models.JSONField(default=dict)  # its fields
    target = models.TextField(blank=True)  # the text of the subquery or the sentence that it named
    position = models.PositiveSmallIntegerField(null=True)  # where that thing, or the passage, was shown
    document = models.BigIntegerField(null=True)
    source = models.TextField(blank=True)
    quote = models.TextField(blank=True)
    shown = models.JSONField(default=list)  # the listed passages in order: document, start, end and kept
    guided = models.BooleanField(db_default=True)  # other people's feedback had a part in that list
    documents = ArrayField(models.BigIntegerField(), default=list)  # whose words it may hold
    retracts = models.OneToOneField("self", models.CASCADE, null=True, related_name="retraction")
    blanked = models.BooleanField(default=False)

    objects = EventQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["collection", "-id"], name="event_log"),
            models.Index(fields=["family"], name="event_family"),
            models.Index(fields=["visitor"], condition=models.Q(user=None), name="event_visitor"),
            GinIndex(fields=["documents"], name="event_documents"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} on {self.question}"
