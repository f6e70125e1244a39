"""Template usage: apply a template to a run, and score the outcome."""

from collections.abc import Mapping
from itertools import takewhile

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from feedback import actions
from feedback.models import Actor, Install, Use
from feedback.models.store import CORRECTED, HARMED, KEPT, LIKED, NO_CHANGE
from feedback.store import benefit, examples, offers
from feedback.store.offers import Offer
from feedback.store.queries import Listing
from search import table_cache
from search.core.record import Record
from search.models import Run
from search.pipeline.edits import apply_answer
from search.runs import execution
from search.runs.actions import Asker


def require_offer(listing: Listing, run: Run, slots: Mapping[str, str] | None = None) -> Offer:
    """With slots, it need not fit the question. Raises ValidationError."""
    if not (offer := offers.chosen_offer(listing, run, slots)).chance:
        why = _("This template's patterns do not fit that question. To use it anyway, fill its slots: %(names)s.")
        raise ValidationError(why % {"names": ", ".join(offer.slots) or "-"})
    if not offer.fit.edits:
        skipped = [notice.translated() for notice in offer.fit.skipped]
        raise ValidationError(" ".join([_("This template would change nothing here."), *skipped]))
    return offer


def apply(listing: Listing, run: Run, slots: Mapping[str, str] | None = None) -> tuple[Run, bool]:
    """The child run, yet to be carried out, and whether it is new. Raises ValidationError or PermissionDenied."""
    listing.unlocked_spec()
    return _apply(require_offer(listing, run, slots), automatic=False)


@transaction.atomic
def _apply(offer: Offer, automatic: bool) -> tuple[Run, bool]:
    listing, run, fit = offer.listing, offer.run, offer.fit
    child, fresh = actions.correct(Asker(listing.user), run, fit.edits, Actor.TEMPLATE)
    if fresh:
        child.record = child.record.with_notice(*fit.skipped)
        child.save(update_fields=["record_data"])
        made = [applied.id for applied in child.record.edits if applied.run == str(child.pk)]
        use = Use.objects.create(
            template=listing.template,
            user=listing.user,
            run=child,
            family=run.family,
            edits=made,
            automatic=automatic,
            private=run.is_private,
        )
        examples.learn_from_use(listing.version, use, offer.slots)
    return child, fresh


@table_cache.cached(Install)
def _has_automatic(user_id: int) -> bool:
    return Install.objects.filter(user=user_id, automatic=True).exists()


def automatic_offer(run: Run) -> Offer | None:
    """For a first version, the first template that its asker has set to apply by itself."""
    if run.parent_id or not isinstance(run.user, User) or not _has_automatic(run.user.pk):
        return None
    candidates = offers.matching_offers(run.user, run, automatic=True)
    usable = (offer for offer in candidates if not offer.listing.is_locked and offer.fit.edits)
    return next((offer for offer in usable if _only_styles(offer) or offer.finds_its_subjects), None)


def _only_styles(offer: Offer) -> bool:
    return all(edit.op == "style" for edit in offer.fit.edits)


def observe(run: Run) -> None:
    """After any run has ended."""
    if not run.user_id or run.status != Run.Status.DONE:
        return
    if offer := automatic_offer(run):
        child, fresh = _apply(offer, automatic=True)
        if fresh:
            execution.execute(child)
    elif run.parent and _has_template_edits(run, run.parent):
        if run.projected:
            examples.learn_pending(run)
        for use in Use.objects.filter(family=run.family, user=run.user_id, run__isnull=False).select_related(
            "run__parent"
        ):
            followed = not {
                applied.id for version in (run, run.parent) if version for applied in version.record.edits
            }.isdisjoint(use.edits)
            if followed and (outcome := _outcome(use, run.record)) != use.outcome:  # another branch says nothing of it
                Use.objects.filter(pk=use.pk).update(outcome=outcome, settled=False)
                benefit.measure(use.template_id)


def _has_template_edits(*versions: Run) -> bool:
    return any(applied.actor == Actor.TEMPLATE for version in versions for applied in version.record.edits)


def _outcome(use: Use, latest: Record) -> float | None:
    """That nobody undid an automatic use shows nothing: they may not have looked."""
    assert use.run
    ids = [applied.id for applied in latest.edits]
    standing = [ids.index(edit_id) for edit_id in use.edits if edit_id in ids]
    if not standing:
        return HARMED
    since = [applied for applied in latest.edits[max(standing) + 1 :] if applied.actor == Actor.PERSON]
    ratings = list(takewhile(lambda applied: applied.edit.op == "rate", since))  # a later one is of another answer
    if rating := apply_answer.rating(ratings):
        return LIKED if rating > 0 else HARMED
    if len(standing) < len(use.edits) or since:
        return CORRECTED
    if use.automatic:
        return None
    before, after = use.run.parent and use.run.parent.record, use.run.record
    if after.abstained:
        return CORRECTED
    return NO_CHANGE if before and before.answer == after.answer else KEPT
