"""Filled forms: puts each answer with the label that is printed beside it or above it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from search.parsers.layout.geometry import MAX_LABEL_DISTANCE, Box, Style, Text, group_words, join, main_style
from search.parsers.pdf.annotations import TICKED, UNTICKED, Field

_BLANK = re.compile(r"_{2,}|\.{4,}")


def fill_in(words: Sequence[Text], fields: list[Field]) -> tuple[list[Text], list[Text]]:
    """The spans that are a label with its answer, and the other words, among which are the answers without one."""
    if not any(field.value for field in fields):
        return [], list(words)
    style = Style(main_style(words).size)
    groups = {join(group): group for group in group_words(_without_blanks(words))}
    items: list[Box] = [*groups, *fields]
    labels = {field: _label(field, items) for field in fields}
    entries: list[Text] = []
    others: list[Text] = []
    for field in sorted(fields, key=lambda field: field.value not in (TICKED, UNTICKED)):
        label = labels[field]
        if label and label in groups and field.value:
            del groups[label]
            entries.append(_entry(label, field, items))
        elif field.value:
            nearest = min(words, key=lambda w: abs(w.middle - field.middle) + abs(w.right - field.left), default=None)
            half = min(field.height, style.size * 1.2) / 2
            place = (field.left + 2, field.middle - half, field.right - 2, field.middle + half)
            others.append(Text(*place, field.value, style, nearest.order if nearest else 0))
    return entries, [*(word for group in groups.values() for word in group), *others]


def _without_blanks(words: Sequence[Text]) -> list[Text]:
    """Without the rows of underscores or dots that the answers are written on."""
    kept = []
    for word in words:
        if not (blank := _BLANK.search(word.text)):
            kept.append(word)
            continue
        before, after, each = word.text[: blank.start()], word.text[blank.end() :], word.width / len(word.text)
        if before:
            kept.append(replace(word, text=before, right=word.left + each * len(before) * 0.8))
        if after.strip("_"):
            kept.append(replace(word, text=after, left=word.right - each * len(after)))
    return kept


def _label(field: Field, items: list[Box]) -> Text | None:
    """A field in a row or a column of fields has none: it is a table's cell."""
    before, after = _beside(field, items, -1), _beside(field, items, 1)
    if field.value in (TICKED, UNTICKED) and isinstance(after, Text) and _is_near(after.left - field.right, after):
        return after
    column = [item for item in items if item is not field and item.left < field.right and field.left < item.right]
    above = max((item for item in column if item.middle < field.top + 2), key=lambda item: item.bottom, default=None)
    below = min((item for item in column if item.middle > field.bottom), key=lambda item: item.top, default=None)
    if isinstance(before, Text):
        in_grid = isinstance(after, Field) and (isinstance(above, Field) or isinstance(below, Field))
        return None if in_grid else before
    if isinstance(above, Text) and _is_near(field.top - above.bottom, above):
        return None if isinstance(below, Field) and (before or after) else above
    return None


def _beside(field: Field, items: list[Box], side: int) -> Box | None:
    """The nearest item on the field's line, to its left (-1) or its right (1)."""
    level = [item for item in items if item.level_with(field) and (item.centre - field.centre) * side > field.width / 2]
    return min(level, key=lambda item: item.left if side > 0 else -item.right, default=None)


def _is_near(distance: float, label: Text) -> bool:
    return distance < label.style.size * MAX_LABEL_DISTANCE


def _entry(label: Text, field: Field, items: list[Box]) -> Text:
    entry = replace(label, style=Style(label.style.size), is_entry=True)
    if label.left > field.centre and label.level_with(field):
        return replace(entry, text=f"{field.value} {label.text}", left=field.left)
    after = _beside(field, items, 1)
    in_sentence = isinstance(after, Text) and not after.text[0].isupper() and _is_near(after.left - field.right, after)
    colon = ":" if (label.text[-1].isalnum() or label.text[-1] in ")*") and not in_sentence else ""
    return replace(entry, text=f"{label.text}{colon} {field.value}", right=field.right if in_sentence else label.right)
