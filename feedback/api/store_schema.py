"""The shapes of the store's requests and replies."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from feedback.models import Template
from feedback.models.store import HIGHEST_PRICE
from feedback.store import queries, wallet
from feedback.store.offers import Offer
from search.api.openapi import serializer_for
from search.api.requests import Strict


class TemplateFile(s.Serializer[Any]):
    format = s.IntegerField(required=False)
    title = s.CharField()
    description = s.CharField(required=False, allow_blank=True)
    tags = s.ListField(child=s.CharField(), required=False)
    patterns = s.ListField(child=s.CharField())
    steps = s.ListField(child=s.DictField(), help_text="Edits, with slots in their text and passages by their words.")


class Benefit(s.Serializer[Any]):
    people = s.IntegerField()
    benefit = s.FloatField(help_text="The chance that it helps someone. With no people, this is only the prior.")
    low = s.FloatField(help_text="Of the 90% interval.")
    high = s.FloatField()


class TemplateListing(s.Serializer[Any]):
    id = s.IntegerField(source="template.pk")
    author = s.CharField(source="template.author", allow_null=True, help_text="Null for a starter.")
    version = s.IntegerField(source="version.number")
    title = s.CharField(source="about.title")
    description = s.CharField(source="about.description")
    tags = s.ListField(source="about.tags", child=s.CharField())
    patterns = s.ListField(source="about.patterns", child=s.CharField())
    visibility = s.CharField(source="template.visibility")
    hidden = s.CharField(source="template.hidden", help_text="Why an operator has hidden it.")
    price = s.IntegerField()
    locked = s.BooleanField(source="is_locked", help_text="You must buy it to see or use its steps.")
    installed = s.BooleanField(source="is_installed")
    automatic = s.BooleanField(source="is_automatic")
    forked_from = s.IntegerField(source="origin.template.pk", allow_null=True)
    credit = s.CharField(source="template.credit", help_text="The author of the template that it was forked from.")
    measured = Benefit(source="template")


class TemplateDetail(TemplateListing):
    versions = s.SerializerMethodField()
    steps = s.SerializerMethodField()

    def get_versions(self, listing: queries.Listing) -> list[int]:
        return list(listing.versions.values_list("number", flat=True))

    @extend_schema_field(s.ListField(child=s.DictField(), allow_null=True))
    def get_steps(self, listing: queries.Listing) -> Any:
        return None if listing.is_locked else listing.unlocked_spec().steps


class TemplateOffer(s.Serializer[Any]):
    template = TemplateListing(source="listing")
    slots = s.DictField(child=s.CharField())
    improvement = s.CharField(source="improvement.translated", help_text="How the answer would be better.")
    recommended = s.SerializerMethodField(help_text="Why your agent recommends it, or blank.")

    def get_recommended(self, offer: Offer) -> str:
        return offer.recommendation.translated() if offer.recommendation else ""


class SlotValues(Strict):
    slots = s.DictField(child=s.CharField(), required=False, help_text="With these, it need not fit the question.")


class TemplatePreview(s.Serializer[Any]):
    slots = s.DictField(child=s.CharField())
    before = s.CharField(source="run.record.answer")
    after = s.CharField(help_text="A quoted answer. Only its start, if the template is locked.")
    searches = s.ListField(child=s.CharField(), help_text="Empty if it is locked.")
    skipped = s.ListField(child=s.CharField())


class StoreQuery(s.Serializer[Any]):
    q = s.CharField(default="", allow_blank=True, max_length=200)
    tag = s.CharField(default="", allow_blank=True, max_length=200)
    author = s.CharField(default="", allow_blank=True, max_length=200)
    only = s.ChoiceField(["", "mine", "installed", "newcomers"], default="")
    sort = s.ChoiceField(list(queries.SORTS), default="best")


class Publishing(Strict):
    visibility = s.ChoiceField(Template.Visibility.values)
    price = s.IntegerField(min_value=0, max_value=HIGHEST_PRICE, default=0)
    version = s.IntegerField(help_text="The one whose disclosure you have read.")


class Disclosure(s.Serializer[Any]):
    version = s.IntegerField()
    to_collection = TemplateFile(help_text="What readers of its collection would get.")
    to_others = TemplateFile(help_text="What everyone else would get.")


class Buying(Strict):
    price = s.IntegerField(min_value=0, help_text="As you saw it. If it has changed, nothing is charged.")


class Installing(Strict):
    automatic = s.BooleanField(default=False)


class TemplateReview(Strict):
    id = s.IntegerField(read_only=True)
    user = s.CharField(read_only=True)
    stars = s.IntegerField(min_value=1, max_value=5)
    text = s.CharField(default="", allow_blank=True)


class Reporting(Strict):
    reason = s.CharField()
    review = s.IntegerField(required=False, max_value=2**63 - 1, help_text="To report one of its reviews.")


class OpenReport(s.Serializer[Any]):
    id = s.IntegerField()
    template = s.IntegerField(source="template_id")
    content = s.DictField(source="published")
    review = s.CharField(source="review.text", allow_null=True)
    user = s.CharField(allow_null=True, help_text="Null if the account has been erased.")
    reason = s.CharField()


class Deciding(Strict):
    upheld = s.BooleanField()
    reason = s.CharField(default="", allow_blank=True, help_text="For the author, who never sees the report.")


class Hiding(Strict):
    reason = s.CharField(allow_blank=True, help_text="Blank restores it.")


class TemplateRemoval(s.Serializer[Any]):
    title = s.CharField(allow_blank=True, help_text="Blank if you could no longer see the template.")
    copy = s.IntegerField(source="copy_id", allow_null=True, help_text="Your own copy, installed as the template was.")
    refunded = s.BooleanField()


class StoreSettings(Strict):
    prices = s.BooleanField()


class WalletTotals(s.Serializer[Any]):
    balance = s.IntegerField()
    held = s.IntegerField(help_text="Spent, and still open to a refund.")
    coming = s.IntegerField(help_text="From sales that are not settled yet.")


WalletEntry = serializer_for(wallet.Line, "WalletEntry")
