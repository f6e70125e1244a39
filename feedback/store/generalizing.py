"""Generalise two corrections into one template: the steps that they share, with slots where the questions differ."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from string import ascii_lowercase

from feedback.schemas.patterns import SLOT, words
from feedback.schemas.template_spec import (
    MOST_SLOTS,
    MOST_STEPS,
    PATTERN_CHARS,
    SLOTTED,
    Step,
    TemplateSpec,
    steps_of,
)
from feedback.store import slots
from feedback.store.drafting import Corrections
from search.text.terms import content_terms

_MARK = re.compile(r"(\{\w+\}|#[0-9]+)")  # a slot, or the answer to a search


@dataclass(frozen=True)
class _Slotted:
    pattern: str
    texts: Sequence[str]  # in the order of `Corrections.texts`


def generalize(first: Corrections, second: Corrections) -> TemplateSpec | None:
    """None unless two different questions were corrected in the same way. It has no title yet."""
    if _keys(first.question) == _keys(second.question):
        return None
    if max(len(first.question), len(second.question)) > PATTERN_CHARS:
        return None
    found = (_merge(first, ours, second, theirs) for ours, theirs in _slottings(first, second))
    return max(filter(None, found), key=lambda spec: len(spec.steps), default=None)


def has_slots(steps: Sequence[Step]) -> bool:
    return any(SLOT.search(step.get(field, "")) for step in steps for field in SLOTTED)


def _slottings(first: Corrections, second: Corrections) -> Iterator[tuple[_Slotted, _Slotted]]:
    """The best first. Names are sure slots. Other words are better chosen by comparison than from one question."""
    ours, theirs = (_Slotted(*slots.extract_slots(each.question, each.texts)) for each in (first, second))
    only_names = all(name.isupper() for each in (ours, theirs) for name in SLOT.findall(each.pattern))
    if only_names:
        yield ours, theirs
    if compared := _anti_unify(first, second):
        yield compared
    if not only_names:
        yield ours, theirs


def _anti_unify(first: Corrections, second: Corrections) -> tuple[_Slotted, _Slotted] | None:
    """A slot for each stretch in which the questions differ (Plotkin's least general generalisation, over words)."""
    matcher = SequenceMatcher(None, _keys(first.question), _keys(second.question), autojunk=False)
    changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
    kept = sum(block.size for block in matcher.get_matching_blocks())
    if kept < 2 or len(changes) > MOST_SLOTS or any(change[0] != "replace" for change in changes):
        return None
    ours, theirs = (re.sub("[{}]", "", each.question) for each in (first, second))
    our_letters, their_letters = {}, {}
    for letter, (_, *bounds) in zip(ascii_lowercase, changes, strict=False):
        our_span, their_span = _span(ours, *bounds[:2]), _span(theirs, *bounds[2:])
        is_name = _is_name(ours, *our_span) and _is_name(theirs, *their_span)
        our_letters[our_span] = their_letters[their_span] = letter.upper() if is_name else letter
    return (
        _Slotted(*slots.put_slots(ours, first.texts, our_letters)),
        _Slotted(*slots.put_slots(theirs, second.texts, their_letters)),
    )


def _span(question: str, first: int, end: int) -> slots.Span:
    """The characters of that range of words."""
    found = words(question)
    return found[first].start, found[end - 1].end


def _is_name(question: str, start: int, end: int) -> bool:
    """The capital that opens a question says nothing."""
    return start > 0 and all(word[0].isupper() for word in question[start:end].split())


def _merge(first: Corrections, ours: _Slotted, second: Corrections, theirs: _Slotted) -> TemplateSpec | None:
    (plan, others), (their_plan, their_others) = _steps(first, ours), _steps(second, theirs)
    if _folded(plan) != _folded(their_plan):
        return None
    steps = (*plan, *(step for step in others if step in their_others))[:MOST_STEPS]
    is_one_form = _form(ours.pattern) == _form(theirs.pattern)
    if not (steps and SLOT.search(ours.pattern) and SLOT.search(theirs.pattern)):
        return None
    if has_slots(steps):  # the same slots' words in another sentence are one question, asked twice
        is_general = [*map(_keys, first.texts)] != [*map(_keys, second.texts)]
    else:  # nothing ties the steps to the questions, so these must be of one form that says something
        is_general = is_one_form and bool(content_terms(SLOT.sub(" ", ours.pattern)))
    patterns = (ours.pattern,) if is_one_form else (ours.pattern, theirs.pattern)
    return TemplateSpec("", patterns, steps) if is_general else None


def _steps(corrections: Corrections, slotted: _Slotted) -> tuple[list[Step], list[Step]]:
    searches, others = corrections.with_texts(slotted.texts)
    return steps_of(searches), others


def _folded(plan: Sequence[Step]) -> list[tuple[str, list[str]]]:
    return sorted((step["op"], _form(step["text"])) for step in plan)


def _form(text: str) -> list[str]:
    """Its words and slots, as patterns compare them."""
    pieces = enumerate(_MARK.split(text))
    return [part for at, piece in pieces for part in ([piece.casefold()] if at % 2 else _keys(piece))]


def _keys(text: str) -> list[str]:
    return [word.key for word in words(re.sub("[{}]", "", text))]
