import zlib

from django.db import models

from search.models.problems import ProblemMixin


class Index(ProblemMixin):
    """A collection's passages, postings and vectors for one encoder. A new one is built beside the live one."""

    class State(models.TextChoices):
        BUILDING = "building"
        LIVE = "live"
        FAILED = "failed"
        RETIRED = "retired"  # kept for a minute, for the searches that are still reading it

    collection = models.ForeignKey("search.Collection", models.SET_NULL, null=True, related_name="indexes")
    state = models.CharField(max_length=10, choices=State, default=State.BUILDING)
    encoder = models.CharField(max_length=200)
    reranker = models.CharField(max_length=200)
    colbert = models.CharField(max_length=200, blank=True, default="", db_default="")  # if it has token vectors
    format = models.PositiveSmallIntegerField()  # of its passages, terms and tables: see `lifecycle.FORMAT`
    dimensions = models.PositiveSmallIntegerField(default=0)  # 0 until the models are fetched and its tables made
    passage_count = models.PositiveIntegerField(default=0)
    term_count = models.PositiveBigIntegerField(default=0)
    changes = models.PositiveIntegerField(default=0)  # passages added or removed since it was last tuned
    version = models.PositiveBigIntegerField(db_default=0)  # rises with every write, and so dates cached searches
    sentences_version = models.BigIntegerField(db_default=-1)  # the latest one whose sentences are all embedded
    calibration = models.JSONField(default=dict)
    interruptions = models.PositiveSmallIntegerField(default=0)  # of its building or tuning, in a row
    retired = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["collection", "state"], condition=~models.Q(state="retired"), name="one_index_a_state"
            )
        ]

    def __str__(self) -> str:
        return f"index-{self.pk}"

    @property
    def release(self) -> str:
        """An opaque name for what answers searches."""
        return f"{self.pk}-{zlib.crc32(self.reranker.encode()):08x}"


class Passage(models.Model):
    """Its `text` and `context` never change. Without an index it is an old version, which some run lists."""

    index = models.ForeignKey(Index, models.DO_NOTHING, null=True, related_name="passages")
    document = models.ForeignKey("search.Document", models.DO_NOTHING, related_name="passages")
    start = models.PositiveIntegerField()  # in the document's text
    text = models.TextField()
    heading = models.TextField()
    context = models.TextField()
    parts = models.JSONField()

    def __str__(self) -> str:
        return self.text[:60]
