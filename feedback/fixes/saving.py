"""Store a fix, in place of those that it overrules. Call it in a transaction that has called `mark_stale`."""

from collections.abc import Callable, Sequence

from django.db.models import Q, Subquery

from feedback.fixes.sources import Cited, anchor
from feedback.fixes.wordings import add_wordings
from feedback.memory.similarity import wording_key
from feedback.models import Fix, FixSource, Wording
from feedback.models.fixes import FixQuerySet
from search.core.fixes import CHOOSING_KINDS, VERIFIED_KINDS
from search.models import Index


def save(
    index: Index,
    fix: Fix,
    questions: Sequence[str],
    cited: Sequence[Cited] = (),
    may_replace: Callable[[Fix], bool] = lambda earlier: True,
) -> Fix:
    overruled = [earlier.pk for earlier in _overruled(fix, questions, cited) if may_replace(earlier)]
    if fix.shared and fix.kind in VERIFIED_KINDS:
        fix.event = None
    fix.save()
    FixSource.objects.bulk_create(anchor(index, fix, one) for one in cited)
    add_wordings(index, fix, questions)
    if not overruled:
        return fix
    Fix.objects.filter(pk__in=overruled).update(replaced_by=fix)
    if fix.kind in CHOOSING_KINDS:  # it takes over what they had learned of their need's wordings
        learned = Wording.objects.filter(fix__in=overruled, fix__kind__in=CHOOSING_KINDS)
        copies = list(learned.exclude(key__in=[wording_key(question) for question in questions]))
        for wording in copies:
            wording.pk, wording.fix = None, fix
        Wording.objects.bulk_create(copies)
    return fix


def _overruled(fix: Fix, questions: Sequence[str], cited: Sequence[Cited]) -> FixQuerySet:
    """Earlier ones for the very same question and the same people."""
    keys = [wording_key(question) for question in questions]
    same_question = Wording.objects.filter(collection=fix.collection_id, key__in=keys, fits=True, event=None)
    if not (for_same_question := list(same_question.values_list("fix", flat=True))):
        return Fix.objects.none()
    author = Q(user=fix.user_id, visitor=fix.visitor)
    earlier = Fix.objects.current().filter(Q() if fix.shared else author, shared=fix.shared, pk__in=for_same_question)
    same_passage = Q(pk__in=FixSource.objects.filter(passage__in=[one.passage.id for one in cited]).values("fix"))
    if fix.kind == Fix.Kind.CONFIRMATION:
        return earlier.filter(author, kind=fix.kind)
    if fix.kind == Fix.Kind.PLAN:
        return earlier.filter(kind=fix.kind)
    if fix.kind == Fix.Kind.EXCLUSION:
        return earlier.filter(same_passage).exclude(kind=Fix.Kind.WRITTEN)
    # Passages that are pinned in one run stand together.
    chosen_elsewhere = Q(kind__in=CHOOSING_KINDS) & ~Q(family=fix.family) if fix.family else Q(kind__in=CHOOSING_KINDS)
    answers = Q(kind__in=VERIFIED_KINDS if fix.kind in VERIFIED_KINDS else ())
    return earlier.filter(chosen_elsewhere | answers | (Q(kind=Fix.Kind.EXCLUSION) & same_passage))


def close_gap(deleted: Fix) -> None:
    """What a deleted fix had replaced stays replaced, if that fix had been replaced in turn."""
    successor = Fix.objects.filter(pk=deleted.pk).values("replaced_by")
    Fix.objects.filter(replaced_by=deleted).update(replaced_by=Subquery(successor))
