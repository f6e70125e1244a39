from django.db import models

from feedback.models.people import OwnedFeedback


class Case(OwnedFeedback):
    """How one person's corrections of one question stand, for insights and the inbox. It follows from the log."""

    family = models.UUIDField()
    question = models.TextField()
    stage = models.CharField(max_length=10, blank=True)  # at fault, if any is
    corrections = models.PositiveIntegerField(default=0)
    disliked = models.BooleanField(default=False)
    unanswered = models.BooleanField(default=False)
    unsure = models.BooleanField(db_default=False)  # it got only a closest match, which nobody has confirmed
    changes = models.PositiveIntegerField(default=1)  # since the fields above were worked out
    filed = models.BooleanField(db_default=False)  # the inbox has caught up with them
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(fields=["family"], name="case_family"),
            models.Index(fields=["collection"], condition=models.Q(changes__gt=0), name="case_due"),
            models.Index(fields=["collection"], condition=models.Q(filed=False), name="case_unfiled"),
        ]

    def __str__(self) -> str:
        return self.question
