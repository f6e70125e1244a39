"""A template's examples: the question that it was made from, and those for which people have kept it.

They help to match questions in the collection where they were asked, and are never shown. Each goes with its event.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User
from django.db.models import Q

from feedback.models import Event, PatternKey, Template, Use, Version
from feedback.models.store import KEPT, PatternKeyQuerySet
from feedback.schemas.patterns import Asked, Pattern, is_telling, whole_words
from feedback.schemas.template_spec import PATTERN_CHARS
from feedback.store.slots import Span, put_slots
from search.models import Collection, Run

MOST_WORDINGS = 50  # distinct ones, of a template in a collection
USES_A_WORDING = 3  # so that it outlasts one person's undo or erasure


def in_force(user: User, collections: Sequence[Collection]) -> PatternKeyQuerySet:
    """An author gets none from other people: by trying guesses, they could learn what a buyer asked."""
    allowed = Q(use__user=user) | ~Q(version__template__author=user)
    kept = Q(use=None) | Q(allowed, use__outcome__gte=KEPT)
    return PatternKey.objects.examples().filter(kept, event__collection__in=collections)


def learn_from_origin(version: Version, run: Run) -> None:
    """Only what filled the slots: the author has chosen the patterns."""
    asked = Asked(run.question)
    for text in version.spec.patterns:
        if slots := Pattern.parse(text).filled(asked):
            return _store(version, run, text, slots)


def learn_from_use(version: Version, use: Use, slots: Mapping[str, str]) -> None:
    """It counts while the use is kept. A follow-up makes no sense alone, and teaches nothing."""
    run = use.run
    assert run and run.parent
    plan = run.parent.record.plan
    is_own = Run.objects.filter(family=run.family, parent=None, user=use.user_id).exists()
    if is_own and plan and plan.standalone == run.question and (text := masked(run.question, slots)):
        _store(version, run, text, slots, use)


def move_wordings(user: User, template: Template, copy: Template) -> None:
    """The user's own, with the uses that they count by."""
    uses = template.uses.filter(user=user)
    PatternKey.objects.wordings().filter(use__in=uses).update(version=copy.latest)
    uses.update(template=copy)


def masked(question: str, slots: Mapping[str, str]) -> str | None:
    """The question as a pattern. None if it lacks a slot's words, or would then say too little to tell by."""
    question = re.sub("[{}]", " ", question)
    names: dict[Span, str] = {}
    for name in sorted(slots, key=lambda name: -len(slots[name])):
        found = (match.span() for match in re.finditer(whole_words(slots[name]), question, re.IGNORECASE))
        free = (span for span in found if all(span[1] <= start or end <= span[0] for start, end in names))
        if not (span := next(free, None)):
            return None
        names[span] = name
    text, _ = put_slots(question, [], names)
    return text if slots and len(text) <= PATTERN_CHARS and any(map(is_telling, Pattern.parse(text).keys)) else None


def _store(version: Version, run: Run, text: str, slots: Mapping[str, str], use: Use | None = None) -> None:
    """A private or federated run has no event by which its asker could erase an example, and so leaves none."""
    if event := Event.objects.filter(run=run, blanked=False).order_by("pk").last():
        _make_room(version.template_id, run.collection_id, text)
        PatternKey.of(version, text, event=event, use=use, slots=dict(slots)).save()


def _make_room(template: int, collection: int, text: str) -> None:
    """For one more use of that wording. Those of uses that were not kept go first, and then the oldest."""
    wordings = PatternKey.objects.wordings().filter(version__template=template, event__collection=collection)
    rows = wordings.order_by("-pk").values_list("pk", "text", "use__outcome")
    by_text = defaultdict[str, list[int]](list)
    for pk, wording, _outcome in sorted(rows, key=lambda row: (row[2] or 0) < KEPT):
        by_text[wording].append(pk)
    doomed = by_text.pop(text, [])[USES_A_WORDING - 1 :]
    doomed += [pk for pks in list(by_text.values())[MOST_WORDINGS - 1 :] for pk in pks]
    PatternKey.objects.filter(pk__in=doomed).delete()
