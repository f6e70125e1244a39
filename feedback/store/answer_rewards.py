"""Credits for the author of a verified answer that has helped someone else.

An answer is served without being chosen, so that alone earns nothing: its reader must like it or copy it.
"""

import datetime

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils.crypto import salted_hmac

from feedback.memory.similarity import wording_key
from feedback.models import Actor, Entry, Event, Fix, Signal, Thanks, Transfer
from feedback.store import ledger
from search.core import edits as v
from search.models import Run

REWARD = 3
AUTHOR_CAP = 60  # from all of an author's answers in `ledger.PAIR_PERIOD`, however many accounts thank them
_OBJECTIONS = (*(kind for kind in v.KINDS if kind != "rate"), Signal.COMPLAINT)


def settle(before: datetime.datetime) -> None:
    """A row that is locked is being erased, perhaps by someone who waits for the ledger."""
    due = Thanks.objects.filter(event__created__lt=before)
    for pk in due.order_by("pk").values_list("pk", flat=True):
        with ledger.locked_transaction():
            if thanks := due.filter(pk=pk).select_for_update(of=["self"], skip_locked=True).first():
                if _stands(thanks.event):
                    _reward(thanks.event)
                thanks.delete()


def _stands(thanks: Event) -> bool:
    """Whether they have neither taken it back nor found fault with the answer."""
    said = Event.objects.standing().filter(family=thanks.family, user=thanks.user_id, actor=Actor.PERSON)
    rating = said.filter(kind="rate").order_by("pk").last()
    dislikes = rating and rating.data["value"] < 0
    return said.contains(thanks) and not dislikes and not said.filter(kind__in=_OBJECTIONS).exists()


def _reward(thanks: Event) -> None:
    """It goes to the author whom the reader saw, though an owner may since have put their own name to the answer."""
    seen = Run.objects.filter(pk=thanks.seen).first()
    if not (seen and (served := seen.record.verified) and served.author and thanks.user_id):
        return
    fix = Fix.objects.verified().filter(pk=served.id, retired=False).first()
    active = User.objects.filter(pk__in=[served.author, thanks.user_id], is_active=True)
    if fix and active.count() == 2 and (key := _unpaid_key(fix, thanks.user_id)):
        amount = min(REWARD, AUTHOR_CAP - _earned_lately(served.author))
        ledger.reward(key, Transfer.Kind.ANSWER, served.author, thanks.user_id, amount)


def _unpaid_key(fix: Fix, reader: int) -> str | None:
    """A reader counts once for an answer and once for its question, so to reword it or make it anew earns nothing."""
    question = f"{fix.collection_id}:{wording_key(fix.question)}"
    digest = salted_hmac("answer reward", question, algorithm="sha256").hexdigest()[:32]
    theirs = f"{Transfer.Kind.ANSWER}:{reader}:"
    same = Q(key__startswith=f"{theirs}{fix.pk}:") | Q(key__endswith=digest)
    return None if Transfer.objects.filter(same, key__startswith=theirs).exists() else f"{theirs}{fix.pk}:{digest}"


def _earned_lately(author: int) -> int:
    return ledger.paid_lately(Entry.objects.filter(account__user=author, transfer__kind=Transfer.Kind.ANSWER))
