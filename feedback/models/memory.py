"""The feedback memory. All of it follows from the log, and goes when its events do."""

from django.db import models
from pgvector.django import VectorField

from feedback.models.events import Event
from feedback.models.people import OwnedFeedback
from search.models import Collection, Document


class Memory(models.Model):
    """How far a collection's feedback may move other people's results."""

    collection = models.OneToOneField(Collection, models.CASCADE, primary_key=True, related_name="+")
    changes = models.PositiveBigIntegerField(default=0)
    voted = models.PositiveBigIntegerField(default=0)  # the latest of them that can have touched a vote
    digested = models.PositiveBigIntegerField(default=0)  # how many of the changes the fields below reflect
    trust = models.JSONField(default=dict)  # from 0 to 1, by voter
    proof = models.JSONField(default=dict)  # a `validation.MemoryWeights`

    def __str__(self) -> str:
        return f"Memory of {self.collection}"


class AgentWeight(OwnedFeedback):
    """How much a person's agent counts in a collection, against 1 for the person. See `trust.UNMEASURED`."""

    weight = models.FloatField()

    class Meta:
        db_table = "feedback_proxy"
        constraints = [models.UniqueConstraint(fields=["collection", "user"], name="one_proxy")]

    def __str__(self) -> str:
        return f"Agent of {self.user}"


class LoggedQuery(models.Model):
    """A question that has had feedback."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    text = models.TextField()
    terms = models.JSONField()  # their weights, of unit length
    encoder = models.CharField(max_length=200)
    vector = VectorField()

    class Meta:
        db_table = "feedback_topic"
        constraints = [models.UniqueConstraint(fields=["collection", "digest"], name="one_topic_a_question")]

    def __str__(self) -> str:
        return self.text


class Vote(OwnedFeedback):
    """What a person thinks of a passage for a question. Of their several votes on it, the latest counts."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="votes")
    topic = models.ForeignKey(LoggedQuery, models.CASCADE, related_name="votes")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    passage = models.BigIntegerField()  # in the live index, once the memory has caught up with it
    value = models.FloatField()  # from -1 to 1. It is 0 for a kept passage that they left alone
    score = models.FloatField()  # before any feedback
    by_agent = models.BooleanField(db_default=False)

    class Meta:
        indexes = [models.Index(fields=["user", "collection", "by_agent", "topic"], name="vote_topics_of_voter")]

    def __str__(self) -> str:
        return f"{self.value:+} for passage {self.passage}"


class Correction(OwnedFeedback):
    """A correction of a plan or a sentence, as an example or an offer for similar questions."""

    event = models.OneToOneField(Event, models.CASCADE, related_name="+")
    topic = models.ForeignKey(LoggedQuery, models.CASCADE, related_name="remedies")
    shared = models.BooleanField(db_default=False)  # it is an owner's or a contributor's

    class Meta:
        db_table = "feedback_remedy"

    def __str__(self) -> str:
        return str(self.event)
