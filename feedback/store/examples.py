"""A template's examples: the question that it was made from, and those for which people have kept it.

They help to match questions in the collection where they were asked, and are never shown. Each goes with its event.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from feedback import actions
from feedback.models import Event, PatternKey, PendingWording, Template, Use, Version
from feedback.models.store import KEPT, PatternKeyQuerySet
from feedback.schemas.patterns import SLOT, Asked, Pattern, is_telling, whole_words, words
from feedback.schemas.template_spec import PATTERN_CHARS
from feedback.store.matching.tokens import question_tokens
from feedback.store.slots import Span, put_slots
from search.models import Collection, Run
from search.text.chinese_words import is_name, tagged_words
from search.text.language import is_unspaced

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
            return _store(version, run, text, slots)


def learn_from_use(version: Version, use: Use, slots: Mapping[str, str]) -> None:
    """It counts while the use is kept. A follow-up makes no sense alone, and teaches nothing."""
    run = use.run
    assert run and run.parent
    plan = run.parent.record.plan
    is_own = Run.objects.filter(family=run.family, parent=None, user=use.user_id).exists()
    if not (is_own and plan and plan.standalone == run.question and (text := masked(run.question, slots))):
        return
    if run.projected:
        PendingWording.objects.create(run=run, use=use, version=version, text=text, slots=dict(slots))
    else:
        _store(version, run, text, slots, use)


@transaction.atomic
def learn_pending(ended: Run) -> None:
    for pending in PendingWording.objects.filter(run=ended).select_related("use", "version"):
        _store(pending.version, ended, pending.text, pending.slots, pending.use)
        pending.delete()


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
    capitals = (token for token in question_tokens(text) if text[token.start].isupper())
    names = [token.text for token in capitals if token.kind == "content" and (token.start or not token.sense)]
    names += (word for word, tag in tagged_words(text) if is_name(word, tag))
    if any(word.key in added for name in names for word in words(name)) or re.search(r"\d", "".join(added)):
        return True
    return sum(0.5 if is_unspaced(key) else 1 for key in added) > _MOST_ADDED


def _store(version: Version, run: Run, text: str, slots: Mapping[str, str], use: Use | None = None) -> None:
    """A private run has no event by which its asker could erase an example, and so leaves none."""
    logged = Event.objects.filter(run=run, blanked=False).order_by("pk")
    if event := actions.log_template(run) if run.projected else logged.last():
        example = PatternKey.of(version, text, event=event, use=use, slots=dict(slots))
        example.personal = is_personal(text, version.spec.patterns)
        wordings = PatternKey.objects.wordings().filter(version__template=version.template_id)
        wordings = wordings.filter(event__collection=event.collection_id, personal=example.personal)
        _make_room(wordings.filter(use__user=event.user_id) if example.personal else wordings, text)
        example.save()


def _make_room(wordings: PatternKeyQuerySet, text: str) -> None:
    """For one more use of that wording. Those of uses that were not kept go first, and then the oldest."""
    rows = wordings.order_by("-pk").values_list("pk", "text", "use__outcome")
    by_text = defaultdict[str, list[int]](list)
    for pk, wording, _outcome in sorted(rows, key=lambda row: (row[2] or 0) < KEPT):
        by_text[wording].append(pk)
    doomed = by_text.pop(text, [])[USES_A_WORDING - 1 :]
    doomed += [pk for pks in list(by_text.values())[MOST_WORDINGS - 1 :] for pk in pks]
    PatternKey.objects.filter(pk__in=doomed).delete()
