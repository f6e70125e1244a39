from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from feedback.models.events import Event
from search.models import Collection

TERM_CHARS = 60
MEANING_CHARS = 120


class GlossaryEntry(models.Model):
    """What a team's term means, in the documents' words. A proposed one follows from the log, and no search uses it."""

    class State(models.TextChoices):
        ACCEPTED = "accepted"
        PROPOSED = "proposed"

    class Origin(models.TextChoices):
        OWNER = "owner", _("Written by an owner")
        REWRITE = "rewrite", _("A member reworded a search")
        INITIALS = "initials", _("The initials of a phrase in a pinned passage")
        PINS = "pins", _("Several questions with this word were pinned to it")

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    term = models.CharField(max_length=TERM_CHARS)
    key = models.CharField(max_length=TERM_CHARS)  # the term, in any letter case
    meaning = models.CharField(max_length=MEANING_CHARS)
    state = models.CharField(max_length=10, choices=State, default=State.ACCEPTED)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.OWNER)
    # The latest behind a proposal. Without a constraint, erasing an event never loses a race with the refresh job.
    event = models.ForeignKey(Event, models.CASCADE, null=True, related_name="+", db_constraint=False)
    documents = ArrayField(models.BigIntegerField(), default=list)  # whose words a proposal may hold

    class Meta:
        ordering = ["-state", "key"]
        constraints = [models.UniqueConstraint(fields=["collection", "key"], name="one_meaning_a_term")]

    def __str__(self) -> str:
        return f"{self.term} = {self.meaning}"

    @property
    def is_proposed(self) -> bool:
        return self.state == self.State.PROPOSED


class DismissedProposal(models.Model):
    """A term and a meaning that are not to be proposed. A digest, so that no words outlast their document or event."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "digest"], name="one_dismissal")]

    def __str__(self) -> str:
        return self.digest
