"""Edits, signals and stages in plain words."""

from collections.abc import Mapping
from typing import Any

from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from search.core.record import AppliedEdit
from search.pages.forms.asking import FORMATS, LENGTHS

STAGES = {"plan": _("Plan"), "evidence": _("Evidence"), "answer": _("Answer")}
GRADES = {2: _("Relevant"), 1: _("Partly"), 0: _("Irrelevant")}
KINDS = {
    "add_subquery": _("Added a search"),
    "rewrite_subquery": _("Rewrote a search"),
    "remove_subquery": _("Removed a search"),
    "move_subquery": _("Moved a search"),
    "answer_subquery": _("Answered a search"),
    "label": _("Graded a passage"),
    "pin": _("Pinned a passage"),
    "verify": _("Marked the answer"),
    "exclude": _("Excluded a passage"),
    "move_passage": _("Moved a passage"),
    "cut": _("Moved the cut-off line"),
    "filter": _("Set the filters"),
    "reject_fix": _("Said that it was not what they asked"),
    "write_answer": _("Wrote the answer"),
    "rewrite_sentence": _("Rewrote a sentence"),
    "flag_sentence": _("Flagged a sentence"),
    "style": _("Set the style"),
    "rate": _("Rated the answer"),
    "undo": _("Undid a correction"),
    "open_citation": _("Opened a source"),
    "dwell": _("Read a source"),
    "copy": _("Copied the answer"),
    "complaint": _("Said what went wrong"),
    "rephrase": _("Asked in other words"),
    "unanswered": _("Got no answer"),
    "unsure": _("Got only a closest match"),
    "template": _("Used or saved a template"),
}


def describe_edit(applied: AppliedEdit) -> tuple[str, str]:
    """What was done, and to what."""
    named, passage = applied.sentence or applied.subquery, applied.passage
    target = passage.title or passage.source if passage else named.text if named else ""
    return _describe(applied.edit.op, applied.edit.model_dump(mode="json"), target)


def describe_event(event: Mapping[str, Any]) -> tuple[str, str]:
    """From `reading.as_json`."""
    return _describe(event["kind"], event["data"], event["target"] or event["source"])


def _describe(kind: str, data: Mapping[str, Any], target: str) -> tuple[str, str]:
    parts: list[object] = [target, data.get("quote"), data.get("text"), data.get("reason")]
    if kind == "undo":
        parts.insert(0, KINDS[data["op"]])
    elif kind == "label":
        parts.append(GRADES[data["grade"]])
    elif kind == "dwell":
        parts.append(gettext("%(n)s s") % {"n": data["seconds"]})
    elif kind == "rate":
        parts.append(gettext("Good answer") if data["value"] > 0 else gettext("Bad answer"))
    elif kind == "cut":
        parts.append(gettext("the first %(n)s") % {"n": data["position"]})
    elif "position" in data:
        parts.append(gettext("place %(n)s") % {"n": data["position"] + 1})
    elif kind == "style":
        chosen = LENGTHS.get(data.get("length", "")), FORMATS.get(data.get("format", ""))
        parts.append(_join(*chosen, data.get("language"), data.get("instruction")))
    elif kind == "filter":
        dates = " – ".join(data.get(end) or "…" for end in ("after", "before"))
        without = (f"− {source}" for source in data.get("exclude_sources", ()))
        parts.append(_join(*data.get("sources", ()), *without, dates.strip("… –") and dates) or gettext("None"))
    return str(KINDS[kind]), " → ".join(dict.fromkeys(Truncator(str(part)).chars(120) for part in parts if part))


def _join(*parts: object) -> str:
    return ", ".join(str(part) for part in parts if part)
