"""Templates, and what people have done with them."""

from typing import Any, Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils.translation import gettext_lazy as _
from pgvector.django import HalfVectorField
from pydantic import TypeAdapter

from feedback.schemas.patterns import SLOT, Pattern
from feedback.schemas.template_spec import TemplateSpec
from search.models import Collection, Run
from search.text.language import is_chinese

_BLUEPRINT = TypeAdapter(TemplateSpec)
_USER = settings.AUTH_USER_MODEL
HIGHEST_PRICE = 50
# How well a use went.
HARMED, CORRECTED, NO_CHANGE, KEPT, LIKED = 0.0, 0.3, 0.4, 0.75, 1.0


class Template(models.Model):
    class Visibility(models.TextChoices):
        PRIVATE = "private", _("Only me")
        COLLECTION = "collection", _("Readers of its collection")
        EVERYONE = "everyone", _("Everyone who can sign in")

    author = models.ForeignKey(_USER, models.CASCADE, null=True, related_name="+")  # a starter has none
    starter = models.CharField(max_length=40, null=True, unique=True)  # noqa: DJ001 (blanks would not be unique)
    collection = models.ForeignKey(Collection, models.SET_NULL, null=True, related_name="+")  # that it was made in
    forked_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="forks")
    # A fork's nearest ancestor by someone else, which it keeps if that one is deleted, and the least that it may cost.
    credit = models.CharField(max_length=150, blank=True)
    floor = models.PositiveSmallIntegerField(default=0)
    latest = models.OneToOneField("Version", models.SET_NULL, null=True, related_name="+")  # the author's
    published = models.OneToOneField("Version", models.SET_NULL, null=True, related_name="+")  # everyone else's
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.PRIVATE)
    price = models.PositiveSmallIntegerField(default=0)
    hidden = models.CharField(max_length=300, blank=True)  # an operator's reason
    people = models.PositiveIntegerField(default=0)  # whose use or review was measured
    benefit = models.FloatField(default=0.5)  # the chance that it helps someone, with its interval
    low = models.FloatField(default=0.05)
    high = models.FloatField(default=0.95)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(price__lte=HIGHEST_PRICE), name="template_price")]

    def __str__(self) -> str:
        return f"template {self.pk}"


class Version(models.Model):
    """It changes in one case only: deleting a document blanks its passages here."""

    template = models.ForeignKey(Template, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    data = models.JSONField()
    documents = ArrayField(models.BigIntegerField(), default=list)  # whose passages it names
    sources = ArrayField(models.TextField(), default=list)  # of those, in the same order
    audience = models.CharField(max_length=10, blank=True)  # the widest visibility that it was published with
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["template", "number"], name="one_version_a_number")]
        indexes = [GinIndex(fields=["documents"], name="version_documents")]

    def __str__(self) -> str:
        return f"version {self.number}"

    @property
    def spec(self) -> TemplateSpec:
        return _BLUEPRINT.validate_python(self.data)


class PatternKeyQuerySet(models.QuerySet["PatternKey"]):
    def patterns(self) -> Self:
        """Those that authors wrote, which whoever sees the version may read."""
        return self.filter(event=None)

    def examples(self) -> Self:
        """From people's questions, and never shown: the one that a template was saved from, and its wordings."""
        return self.filter(event__isnull=False)

    def wordings(self) -> Self:
        """The examples that were learned from uses."""
        return self.filter(use__isnull=False)


class PatternKey(models.Model):
    """A pattern of a version, or an example of it, as it is looked up."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    event = models.ForeignKey("Event", models.CASCADE, null=True, related_name="+")
    use = models.ForeignKey("Use", models.CASCADE, null=True, related_name="+")  # none for the author's own example
    slots = models.JSONField(null=True)  # an example's words for each
    text = models.TextField(db_default="")
    chinese = models.BooleanField(db_default=False)
    personal = models.BooleanField(db_default=False)  # a wording that counts only for the person who typed it
    anchor = models.TextField(db_index=True)
    keys = ArrayField(models.TextField())

    objects = PatternKeyQuerySet.as_manager()

    class Meta:
        db_table = "feedback_cue"

    def __str__(self) -> str:
        return self.anchor

    @classmethod
    def of(cls, version: Version, text: str, **fields: Any) -> "PatternKey":
        pattern, chinese = Pattern.parse(text), is_chinese(SLOT.sub(" ", text))
        return cls(version=version, text=text, chinese=chinese, anchor=pattern.anchor, keys=pattern.keys, **fields)


class PatternVector(models.Model):
    """A pattern's meaning with its slots masked. It is made when a question first needs it."""

    pattern = models.ForeignKey(PatternKey, models.CASCADE, related_name="vectors", db_index=False)
    encoder = models.TextField()
    vector = HalfVectorField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pattern", "encoder"], name="one_vector_an_encoder")]

    def __str__(self) -> str:
        return self.encoder


class TemplateInteraction(models.Model):
    """Between one person and one template."""

    template = models.ForeignKey(Template, models.CASCADE, related_name="%(class)ss")
    user = models.ForeignKey(_USER, models.CASCADE, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["template", "user"], name="one_%(class)s_each")]

    def __str__(self) -> str:
        return f"{type(self).__name__} {self.pk}"


class Install(TemplateInteraction):
    automatic = models.BooleanField(default=False)


class Exposure(TemplateInteraction):
    settled = models.BooleanField(default=False, db_index=True)


class Review(TemplateInteraction):
    stars = models.PositiveSmallIntegerField()
    text = models.TextField(blank=True)
    hidden = models.BooleanField(default=False)


class HiddenReview(TemplateInteraction):
    """What is left of a hidden review once its author has written another, so that its words cannot come back."""

    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["template", "user", "digest"], name="one_hidden_review_a_text")]


class Use(TemplateInteraction):
    """It holds no words of the question, and outlives the run."""

    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")  # the version that it made
    family = models.UUIDField(db_index=True)
    edits = ArrayField(models.CharField(max_length=32))
    automatic = models.BooleanField(default=False)
    private = models.BooleanField(db_default=False)  # of a private search: it decides a refund, and nothing else
    outcome = models.FloatField(null=True)  # from 0 (it harmed) to 1, once something shows it
    settled = models.BooleanField(default=False, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["template", "run"], name="one_use_a_version")]


class PendingWording(models.Model):
    """Of a use in a federated run, until the run's answer shows which collection it belongs to."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    use = models.OneToOneField(Use, models.CASCADE, related_name="+")
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    text = models.TextField()
    slots = models.JSONField()

    def __str__(self) -> str:
        return f"Wording of use {self.use_id}"


class Complaint(models.Model):
    """It stays open, without a name, when its reporter's account is erased."""

    template = models.ForeignKey(Template, models.CASCADE, related_name="complaints")
    user = models.ForeignKey(_USER, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    review = models.ForeignKey(Review, models.CASCADE, null=True, related_name="+")  # if not about the template itself
    reason = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["template", "user", "review"],
                condition=models.Q(user__isnull=False),
                nulls_distinct=False,
                name="one_complaint_each",
            )
        ]

    def __str__(self) -> str:
        return f"Complaint {self.pk}"

    @property
    def published(self) -> dict[str, object]:
        """What an operator judges: all but the passages and sources of a collection that they may not read."""
        assert self.template.published
        return self.template.published.spec.unbound.as_json()


class RemovalNotice(models.Model):
    """Tells someone that a template of theirs went with its author's account. It is deleted once they have read it."""

    user = models.ForeignKey(_USER, models.CASCADE, related_name="+")
    title = models.TextField(blank=True)  # blank if they could no longer see the template
    copy = models.ForeignKey(Template, models.CASCADE, null=True, related_name="+")  # that they keep
    refunded = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.title


class Shop(models.Model):
    """The operator's choices. With no row, the defaults hold."""

    prices = models.BooleanField(default=True)

    def __str__(self) -> str:
        return "the store's settings"
