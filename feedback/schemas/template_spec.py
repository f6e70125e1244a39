"""A template's content, and its file format. It is stored and exported as JSON, so a new field needs a default.

A step is an edit, with two differences. Its text may have slots. And in place of a run's id for a passage, it has the
passage's source and words. The first search is `q1`, and the added ones count on from 2.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from feedback.schemas.patterns import SLOT, WHOLE, Pattern
from search import limits
from search.core import edits as v
from search.messages import Problem
from search.redaction import BLANK
from search.text.strings import clean, decode

Step = dict[str, Any]

FORMAT = 1
LARGEST_FILE = 200_000  # bytes
TITLE_CHARS, DESCRIPTION_CHARS, TAG_CHARS, PATTERN_CHARS, QUOTE_CHARS = 80, 600, 24, 300, 4_000
MOST_TAGS, MOST_PATTERNS, MOST_SLOTS, MOST_STEPS = 6, 8, 6, 30
PLAN_OPS = ("rewrite_subquery", "add_subquery")
PASSAGE_OPS = ("label", "pin", "exclude", "move_passage")
OPS = (*PLAN_OPS, *PASSAGE_OPS, "cut", "filter", "style")
SLOTTED = ("text", "instruction")  # the fields that may have slots
AS_ASKED = f"{{{WHOLE}}}"
_SOURCES = ("sources", "exclude_sources")


@dataclass(frozen=True)
class TemplateSpec:
    title: str
    patterns: tuple[str, ...]
    steps: tuple[Step, ...]
    description: str = ""
    tags: tuple[str, ...] = ()

    @property
    def searches(self) -> list[str]:
        """The plan that it makes, or nothing if it leaves the plan alone."""
        first, added = ([step["text"] for step in self.steps if step["op"] == op] for op in PLAN_OPS)
        return [*(first or [AS_ASKED]), *added] if first or added else []

    @property
    def slots(self) -> list[str]:
        """Those that every pattern has."""
        first, *rest = (SLOT.findall(text) for text in self.patterns)
        return [name for name in first if all(name in other for other in rest)]

    @property
    def others(self) -> list[Step]:
        return [step for step in self.steps if step["op"] not in PLAN_OPS]

    @property
    def sources(self) -> set[str]:
        """Of the passages that it names."""
        return {step["passage"]["source"] for step in self.steps if "passage" in step}

    @property
    def names(self) -> set[str]:
        """Of all the sources that it mentions."""
        return self.sources | {name for step in self.steps for field in _SOURCES for name in step.get(field, ())}

    @property
    def unbound(self) -> "TemplateSpec":
        """Without the passages and source names that only its collection's readers may know."""
        steps = (
            {name: step[name] for name in step if name not in _SOURCES} for step in self.steps if "passage" not in step
        )
        return replace(self, steps=tuple(step for step in steps if len(step) > 1))

    def without(self, secret: set[str]) -> "TemplateSpec":
        """With blanks for the passages and the names of those sources. Each step keeps its place."""

        def blanked(step: Step) -> Step:
            if "passage" in step and step["passage"]["source"] in secret:
                return step | {"passage": {"source": "", "quote": ""}}
            names = (field for field in _SOURCES if field in step)
            return step | {field: [BLANK if name in secret else name for name in step[field]] for field in names}

        return replace(self, steps=tuple(map(blanked, self.steps)))

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT} | {
            name: list(each) if isinstance(each, tuple) else each for name, each in asdict(self).items()
        }


def steps_of(searches: Sequence[str]) -> list[Step]:
    first = [{"op": "rewrite_subquery", "subquery": "q1", "text": text} for text in searches[:1] if text != AS_ASKED]
    return [*first, *({"op": "add_subquery", "text": text} for text in searches[1:])]


def read(data: bytes) -> TemplateSpec:
    """An exported file. Raises ValidationError."""
    if len(data) > LARGEST_FILE:
        raise ValidationError(_("A template's file has at most 200 kB."))
    try:
        return checked(json.loads(decode(data)))
    except (ValueError, RecursionError, Problem):
        raise ValidationError(_("That file is not JSON. Choose one that was exported from a template.")) from None


def checked(given: Any) -> TemplateSpec:
    """From JSON. Raises ValidationError, by field."""
    if not isinstance(given, Mapping):
        raise ValidationError(_("A template is a JSON object with a title, patterns and steps."))
    if given.get("format", FORMAT) != FORMAT:
        raise ValidationError({"format": _("This template is from a later version of Whetstone.")})
    if unknown := given.keys() - {"format", *TemplateSpec.__dataclass_fields__}:
        raise ValidationError({ascii(min(unknown))[1:-1][:64]: _("There is no such field.")})
    title = _line(given.get("title", ""), "title", TITLE_CHARS)
    patterns = tuple(dict.fromkeys(_lines(given.get("patterns", []), "patterns", MOST_PATTERNS, PATTERN_CHARS)))
    if not (title and patterns):
        raise ValidationError({"patterns" if title else "title": _("A template needs a title and a pattern.")})
    slots = set.intersection(*map(_slots_of, patterns)) | {WHOLE}
    tags = (tag.casefold().lstrip("#") for tag in _lines(given.get("tags", []), "tags", MOST_TAGS, TAG_CHARS))
    description = _line(given.get("description", ""), "description", DESCRIPTION_CHARS)
    return TemplateSpec(
        title, patterns, _steps(given.get("steps"), slots), description, tuple(dict.fromkeys(filter(None, tags)))
    )


def slots_among(parameters: Mapping[str, Any]) -> dict[str, str]:
    """Those of a form or a query string that are named like `slots.A`."""
    return {name.removeprefix("slots."): value for name, value in parameters.items() if name.startswith("slots.")}


def checked_slots(given: Mapping[str, str], names: Sequence[str]) -> dict[str, str]:
    """What someone has put in a template's slots. Raises ValidationError."""
    slots = {name: _line(given.get(name, ""), "slots", PATTERN_CHARS) for name in names}
    if given.keys() - slots.keys() or not all(slots.values()):
        why = _("Fill each of this template's slots, and no others: %(names)s.")
        raise ValidationError({"slots": why % {"names": ", ".join(names) or "-"}})
    return slots


def _line(value: Any, field: str, most: int) -> str:
    if not isinstance(value, str):
        raise ValidationError({field: _("Type some text.")})
    if len(text := " ".join(clean(value).split())) > most:
        raise ValidationError({field: _("Use at most %(limit)s characters.") % {"limit": most}})
    return text


def _lines(values: Any, field: str, most: int, chars: int) -> list[str]:
    if not isinstance(values, list | tuple) or len(values) > most:
        raise ValidationError({field: _("Give a list of at most %(limit)s.") % {"limit": most}})
    return [text for value in values if (text := _line(value, field, chars))]


def _slots_of(text: str) -> set[str]:
    pattern = Pattern.parse(text)
    slots = pattern.slots
    if not pattern.keys or any(
        a[0] == b[0] == "{" and not (a[1].isupper() or b[1].isupper()) for a, b in pairwise(pattern.parts)
    ):
        raise ValidationError({"patterns": _("A pattern needs words of its own, and one between any two slots.")})
    if len(slots) > MOST_SLOTS or len({*slots, WHOLE}) <= len(slots) or {"{", "}"} & set(SLOT.sub("", text)):
        why = _("Write each slot once, as one word in braces, such as {a}. A pattern has at most %(limit)s.")
        raise ValidationError({"patterns": why % {"limit": MOST_SLOTS}})
    return set(slots)


def _steps(given: Any, slots: set[str]) -> tuple[Step, ...]:
    if not isinstance(given, list | tuple) or not 0 < len(given) <= MOST_STEPS:
        raise ValidationError({"steps": _("A template has 1 to %(limit)s steps.") % {"limit": MOST_STEPS}})
    steps = []
    for number, each in enumerate(given, 1):
        try:
            steps.append(_step(each, slots))
        except ValidationError as error:
            raise ValidationError(
                {"steps": _("Step %(n)s: %(why)s") % {"n": number, "why": error.messages[0]}}
            ) from None
    if not (steps := [step for step in steps if (step["op"], step.get("text")) != ("rewrite_subquery", AS_ASKED)]):
        return _steps([], slots)
    ops = [step["op"] for step in steps]
    if ops.count("rewrite_subquery") > 1 or ops.count("add_subquery") >= limits.SUBQUERIES:
        raise ValidationError({"steps": _("A plan has at most %(limit)s searches.") % {"limit": limits.SUBQUERIES}})
    return tuple(steps)


def _step(given: Any, slots: set[str]) -> Step:
    """Checked by the validator of every edit."""
    if not (isinstance(given, Mapping) and given.get("op") in OPS):
        raise ValidationError(_("Give an object whose op is one of: %(ops)s.") % {"ops": ", ".join(OPS)})
    anchor: Step = {}
    if given["op"] in PASSAGE_OPS:
        passage = given.get("passage")
        if not (
            isinstance(passage, Mapping) and all(isinstance(passage.get(name), str) for name in ("source", "quote"))
        ):
            raise ValidationError(_("Give the passage as an object with its source and a quote."))
        anchor = {
            "passage": {
                "source": clean(passage["source"])[: limits.SOURCE_CHARS],
                "quote": clean(passage["quote"])[:QUOTE_CHARS],
            }
        }
    try:
        (edit,) = v.parse([dict(given) | dict.fromkeys(anchor, 0)])
    except v.Refused as refused:
        raise ValidationError(f"{refused.field}: {refused.problem.message.translated()}") from None
    step = edit.model_dump(mode="json") | anchor
    if step.get("subquery", "q1") != "q1" or len(step) == 1:
        raise ValidationError(_("It changes nothing, or a search other than q1."))
    if unknown := {name for field in SLOTTED for name in SLOT.findall(step.get(field, ""))} - slots:
        raise ValidationError(_("The slot {%(name)s} is not in every pattern.") % {"name": min(unknown)})
    return step
