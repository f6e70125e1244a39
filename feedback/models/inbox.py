"""The inbox: what needs a person, grouped by need. It follows from the log, apart from how owners settled it."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from pgvector.django import VectorField

from feedback.models.cases import Case
from feedback.models.events import Event
from feedback.models.fixes import Fix
from feedback.models.people import OwnedFeedback
from search.models import Collection, Run


class InboxItem(models.Model):
    """One need, or one stale answer. It holds no words: those are in its entries, and go with them."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    stale_fix = models.OneToOneField(Fix, models.CASCADE, null=True, related_name="inbox_item")
    people_served = models.PositiveIntegerField(default=0)  # by the stale fix
    suggested = models.BigIntegerField(null=True)  # the passage that is likeliest to answer it. See `inbox.suggesting`
    reach = models.FloatField(db_default=0)  # how many waiting complaints that passage is expected to answer
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Item {self.pk}"


class InboxSettlement(models.Model):
    """What an owner did with an item, kept so that it can be undone."""

    class Action(models.TextChoices):
        ACCEPT = "accept", _("The correction now holds for everyone.")
        VERIFY = "verify", _("The passage is now the verified answer.")
        WRITE = "write", _("The written answer is now the verified answer.")
        DETACH = "detach", _("That question no longer gets that answer.")
        DISMISS = "dismiss", _("Dismissed. It comes back if someone new complains.")
        RENEW = "renew", _("The answer is served again.")
        RETIRE = "retire", _("The answer is retired.")

    item = models.ForeignKey(InboxItem, models.CASCADE, related_name="settlements")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    action = models.CharField(max_length=10, choices=Action)
    fixes = ArrayField(models.BigIntegerField(), default=list)  # that it made
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.action} {self.item}"


class InboxEntryQuerySet(models.QuerySet["InboxEntry"]):
    def unsettled(self) -> "InboxEntryQuerySet":
        """One that a fix settled is among them again once that fix is withdrawn or retired."""
        without_fix = (InboxSettlement.Action.DISMISS, InboxSettlement.Action.DETACH)
        unfixed = Q(fix=None) | Q(fix__retired=True) | Q(fix__replaced_by__retired=True)
        return self.filter(unfixed).exclude(settlement__action__in=without_fix)

    def waiting(self, collection: Collection) -> "InboxEntryQuerySet":
        """A correction waits only while it is in force and its author is a member."""
        in_force = Q(proposal=None) | Q(proposal__replaced_by=None, proposal__retired=False, proposal__stale=False)
        may_be_offered = ~Q(reason__in=InboxEntry.CORRECTIONS) | Q(user__in=list(collection.roles()))
        return self.unsettled().filter(in_force, may_be_offered, collection=collection)


class InboxEntry(OwnedFeedback):
    """One event that asks for a person's attention. It goes when the event is erased, blanked or undone."""

    class Reason(models.TextChoices):
        DISLIKED = "disliked", _("Thumbs-down")
        CORRECTED = "corrected", _("Reader's correction")
        REJECTED = "rejected", _("Not what I asked")
        UNANSWERED = "unanswered", _("No answer")
        UNSURE = "unsure", _("Unsure answer")

    CORRECTIONS = (Reason.CORRECTED, Reason.REJECTED)
    COMPLAINTS = (Reason.DISLIKED, *CORRECTIONS)  # a person made these. The search logs the others by itself

    item = models.ForeignKey(InboxItem, models.CASCADE, related_name="entries")
    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    event = models.ForeignKey(Event, models.CASCADE, related_name="+")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")  # the version that was on show
    reason = models.CharField(max_length=10, choices=Reason)
    proposal = models.ForeignKey(Fix, models.CASCADE, null=True, related_name="+")  # the reader's own fix
    question = models.TextField()  # with what it borrows from earlier turns
    key = models.CharField(max_length=64)  # as a `Wording` has it
    encoder = models.CharField(max_length=200)
    vector = VectorField()
    created = models.DateTimeField()  # when the event was
    compared = models.DateTimeField()  # with the fixes that were decided up to then
    settlement = models.ForeignKey(InboxSettlement, models.SET_NULL, null=True, related_name="entries")
    fix = models.ForeignKey(Fix, models.SET_NULL, null=True, related_name="+")  # that settled it
    announced = models.BooleanField(default=False)  # the search page has told its person so

    objects = InboxEntryQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["collection", "key"], name="inbox_entry_key")]

    def __str__(self) -> str:
        return self.question
