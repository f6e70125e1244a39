"""A template's examples: the question that it was made from, and those for which people have kept it.

They help to match questions in the collection where they were asked, and are never shown. Each goes with its event.
"""

import re
from collections.abc import Mapping

from django.db.models import Q, QuerySet

from feedback.models import Event, PatternKey, Use, Version
from feedback.models.store import KEPT
from feedback.schemas.patterns import Asked, Pattern, is_telling, whole_words
from feedback.schemas.template_spec import PATTERN_CHARS
from search.models import Run

MOST_EXAMPLES = 50  # of a template in a collection. The oldest go


def in_force(collection: int) -> QuerySet[PatternKey]:
    kept = Q(use=None) | Q(use__outcome__gte=KEPT)
    return PatternKey.objects.filter(kept, event__collection=collection)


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


def masked(question: str, slots: Mapping[str, str]) -> str | None:
    """The question as a pattern. None if it lacks a slot's words, or would then say too little to tell by."""
    pieces = [re.sub("[{}]", " ", question)]  # with slots at the odd places
    for name in sorted(slots, key=lambda name: -len(slots[name])):
        for at in range(0, len(pieces), 2):
            if found := re.search(whole_words(slots[name]), pieces[at], re.IGNORECASE):
                pieces[at : at + 1] = pieces[at][: found.start()], f"{{{name}}}", pieces[at][found.end() :]
                break
        else:
            return None
    text = "".join(pieces)
    return text if slots and len(text) <= PATTERN_CHARS and any(map(is_telling, Pattern.parse(text).keys)) else None


def _store(version: Version, run: Run, text: str, slots: Mapping[str, str], use: Use | None = None) -> None:
    """A private search has no events, and leaves nothing."""
    if event := Event.objects.filter(run=run, blanked=False).order_by("pk").last():
        PatternKey.of(version, text, event=event, use=use, slots=dict(slots)).save()
        own = PatternKey.objects.filter(version__template=version.template_id, event__collection=run.collection_id)
        PatternKey.objects.filter(pk__in=own.order_by("-pk")[MOST_EXAMPLES:].values("pk")).delete()
