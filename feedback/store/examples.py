"""A template's examples: the question that it was made from, and those for which people have kept it.

They help to match questions in the collection where they were asked, and are never shown. Each goes with its event.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from django.contrib.auth.models import User
from django.db.models import Q

from feedback import actions
from feedback.models import Event, PatternKey, Template, Use, Version
from feedback.models.store import KEPT, PatternKeyQuerySet
from feedback.schemas.patterns import SLOT, Asked, Pattern, is_telling, whole_words, words
from feedback.schemas.template_spec import PATTERN_CHARS
from feedback.store.slots import Span, put_slots
from search.core.record import Record
from search.models import Collection, Run
from search.models.runs import homes_of
from search.text.chinese_words import is_name, tagged_words
from search.text.language import is_unspaced
from search.text.names import names

MOST_WORDINGS = 50  # distinct ones, of a template in a collection
USES_A_WORDING = 3  # so that it outlasts one person's undo or erasure
_MOST_ADDED = 4  # words, of a wording that counts for everyone. A Chinese character is half of one


def in_force(user: User, collections: Sequence[Collection]) -> PatternKeyQuerySet:
    """An author gets none from other people: by trying guesses, they could learn what a buyer asked."""
    allowed = Q(use__user=user) | (Q(personal=False) & ~Q(version__template__author=user))
    kept = Q(use=None) | Q(allowed, use__outcome__gte=KEPT)
    return PatternKey.objects.examples().filter(kept, event__collection__in=collections)


def learn_from_origin(version: Version, run: Run) -> None:
    """Only what filled the slots: the author has chosen the patterns."""
    asked = Asked(run.question)
    for text in version.spec.patterns:
        if slots := Pattern.parse(text).filled(asked):
            if event := _federated_event(run, run.record) if run.is_federated else _last_event(run):
                _store(version, event, text, slots)
            return


def learn_from_use(version: Version, use: Use, slots: Mapping[str, str], preview: Callable[[], Record | None]) -> None:
    """It counts while the use is kept. A follow-up makes no sense alone, and teaches nothing."""
    assert use.run and use.run.parent
    run, plan = use.run.parent, use.run.parent.record.plan
    is_own = Run.objects.filter(family=run.family, parent=None, user=use.user_id).exists()
    if not (is_own and plan and plan.standalone == run.question and (text := masked(run.question, slots))):
        return
    if event := _federated_event(run, preview()) if run.projected else _last_event(use.run):
        _store(version, event, text, slots, use)


def move_wordings(user: User, template: Template, copy: Template) -> None:
    """The user's own, with the uses that they count by."""
    uses = template.uses.filter(user=user)
    PatternKey.objects.wordings().filter(use__in=uses).update(version=copy.latest)
    uses.update(template=copy)


def masked(question: str, slots: Mapping[str, str]) -> str | None:
    """The question as a pattern. None if it lacks a slot's words, or would then say too little to tell by."""
    question = re.sub("[{}]", " ", question)
    taken: dict[Span, str] = {}
    for name in sorted(slots, key=lambda name: -len(slots[name])):
        found = (match.span() for match in re.finditer(whole_words(slots[name]), question, re.IGNORECASE))
        free = (span for span in found if all(span[1] <= start or end <= span[0] for start, end in taken))
        if not (span := next(free, None)):
            return None
        taken[span] = name
    text, _ = put_slots(question, [], taken)
    return text if slots and len(text) <= PATTERN_CHARS and any(map(is_telling, Pattern.parse(text).keys)) else None


def is_personal(wording: str, patterns: Sequence[str]) -> bool:
    """Whether it says more than the patterns do, which other people could then confirm by trying guesses."""
    known = {key for text in patterns for key in Pattern.parse(text).keys}
    text = SLOT.sub(",", wording)
    added = {word.key for word in words(text) if word.key not in known and is_telling(word.key)}
    named = [*names(text), *(word for word, tag in tagged_words(text) if is_name(word, tag))]
    if any(word.key in added for name in named for word in words(name)) or re.search(r"\d", "".join(added)):
        return True
    return sum(0.5 if is_unspaced(key) else 1 for key in added) > _MOST_ADDED


def _last_event(run: Run) -> Event | None:
    """A private run has none by which its asker could erase an example, and so leaves no example."""
    return Event.objects.filter(run=run, blanked=False).order_by("pk").last()


def _federated_event(run: Run, answered: Record | None) -> Event | None:
    """In the collection that the answer cites first, where the question is logged in any case."""
    cited = [passage for passage in answered.cited if passage.id == answered.answered_from] if answered else []
    homes = homes_of(passage.document for passage in cited).values()
    return next((actions.log_template(run, each) for each in run.searched if each.pk in homes), None)


def _store(version: Version, event: Event, text: str, slots: Mapping[str, str], use: Use | None = None) -> None:
    _make_room(version.template_id, event.collection_id, text)
    personal = is_personal(text, version.spec.patterns)
    PatternKey.of(version, text, event=event, use=use, slots=dict(slots), personal=personal).save()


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
