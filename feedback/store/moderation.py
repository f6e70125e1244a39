"""Reviews, reports, and what an operator does about them. Each raises ValidationError or PermissionDenied."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from feedback.models import Complaint, HiddenReview, Review, Shop, Template
from feedback.store import benefit
from feedback.store.queries import Listing
from search import access
from search.parsers import clean

REVIEW_CHARS, REASON_CHARS = 1_000, 300


@transaction.atomic
def review(listing: Listing, stars: int, text: str = "") -> None:
    """It takes the place of the person's earlier one, even if that was hidden, unless it repeats a hidden one."""
    if not listing.may_review:
        raise PermissionDenied(_("Only someone else who has used a template can review it."))
    if not 1 <= stars <= 5:
        raise ValidationError({"stars": _("Give 1 to 5 stars.")})
    text = _text(text, "text", REVIEW_CHARS)
    whose: dict[str, Any] = {"template": listing.template, "user": listing.user}
    if hidden := Review.objects.filter(**whose, hidden=True).first():
        HiddenReview.objects.get_or_create(**whose, digest=_digest(hidden.text))
        hidden.delete()
    if HiddenReview.objects.filter(**whose, digest=_digest(text)).exists():
        raise ValidationError({"text": _("An operator has hidden your review with these words. Write another.")})
    Review.objects.update_or_create(**whose, defaults={"stars": stars, "text": text})
    benefit.measure(listing.template.pk)


@transaction.atomic
def retract(listing: Listing) -> None:
    listing.reviews.filter(user=listing.user).delete()
    benefit.measure(listing.template.pk)


def report(listing: Listing, reason: str, review: int | None = None) -> None:
    about = get_object_or_404(listing.reviews, pk=review) if review else None
    said = {"reason": _text(reason, "reason", REASON_CHARS, required=True)}
    Complaint.objects.update_or_create(template=listing.template, user=listing.user, review=about, defaults=said)


def reports(operator: User) -> QuerySet[Complaint]:
    access.require_operator(operator)
    return (
        Complaint.objects.filter(template__published__isnull=False)
        .select_related("template__published", "review", "user")
        .order_by("pk")
    )


def hidden_templates(operator: User) -> QuerySet[Template]:
    access.require_operator(operator)
    return Template.objects.exclude(hidden="").select_related("published", "author").order_by("-pk")


@transaction.atomic
def decide(operator: User, report_id: int, upheld: bool, reason: str = "") -> None:
    """To uphold a report hides what it is about. Either way it is closed, with all others about the same thing."""
    complaint = get_object_or_404(reports(operator), pk=report_id)
    if upheld and complaint.review_id:
        Review.objects.filter(pk=complaint.review_id).update(hidden=True)
        benefit.measure(complaint.template_id)
    elif upheld:
        hide(operator, complaint.template_id, reason.strip() or _("It was reported."))
    Complaint.objects.filter(template=complaint.template_id, review=complaint.review_id).delete()


def hide(operator: User, template_id: int, reason: str) -> None:
    """Its author sees the reason, and purchases still in escrow are refunded. With no reason, it is restored."""
    access.require_operator(operator)
    template = get_object_or_404(Template, pk=template_id, published__isnull=False)
    Template.objects.filter(pk=template.pk).update(hidden=_text(reason, "reason", REASON_CHARS))


def set_prices(operator: User, prices: bool) -> None:
    access.require_operator(operator)
    Shop.objects.update_or_create(pk=1, defaults={"prices": prices})


def _digest(text: str) -> str:
    """The same whatever its case and spacing."""
    return salted_hmac("hidden review", "".join(text.casefold().split()), algorithm="sha256").hexdigest()


def _text(text: str, field: str, most: int, required: bool = False) -> str:
    if len(text := clean(text).strip()) > most:
        raise ValidationError({field: _("Use at most %(limit)s characters.") % {"limit": most}})
    if required and not text:
        raise ValidationError({field: _("Type some text.")})
    return text
