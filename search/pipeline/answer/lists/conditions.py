"""Semantic parsing by cell values: the words of a question that a table's cells hold are its conditions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

from search.pipeline.answer.lists.wording import Wording, keys, word_count

Cells = Mapping[str, str]  # by label
Phrase = tuple[str, ...]

_LONGEST_PHRASE = 24  # words or Chinese characters
_LONGEST_NAME = 8  # words; a longer cell is prose
_ITEMS = re.compile(r"[,;] |[，；、]")
_NO = frozenset("no n false 0 - n/a none 否 无".split())


@dataclass(frozen=True)
class Condition:
    places: frozenset[int]  # of its words in the question
    label: str
    rows: frozenset[int]
    exact: bool  # the words are a whole value or a name, and not merely in a cell
    ambiguous: bool = False  # several columns have them
    in_prose: bool = False


@dataclass(frozen=True)
class Selection:
    rows: frozenset[int]  # that meet every condition
    conditions: list[Condition]
    unapplied: set[int]  # places of the words that may be conditions too

    @property
    def is_sure(self) -> bool:
        return not self.unapplied and not any(one.ambiguous or one.in_prose for one in self.conditions)


@dataclass
class _Hits:
    """The rows that have a phrase in one column."""

    whole: set[int] = field(default_factory=set)
    partial: set[int] = field(default_factory=set)
    in_prose: bool = False


def select(wording: Wording, rows: Sequence[Cells], columns: Set[str], setting: Set[int]) -> Selection:
    """Values are looked for in `columns`. `setting` has the places of the words that name the table."""
    labels = {label for row in rows for label in row}
    naming = wording.found_in(labels).union(setting)
    found = _conditions(wording, _hits(wording, rows, columns), naming, len(rows))
    idle = [condition for condition in found if len(condition.rows) == len(rows) and not condition.exact]
    naming |= _places(idle)
    found = [condition for condition in found if condition not in idle]
    conditions = _applicable(wording, found, naming)
    groups, applied = _alternatives(wording, conditions), _places(conditions)
    matching = frozenset(range(len(rows)))
    for alternatives in groups:
        matching &= frozenset().union(*(condition.rows for condition in alternatives))
    unapplied = (wording.content - (naming - _places(found))) - applied
    if len(groups) == len(conditions) > 1:  # an "or" between columns
        unapplied |= {at for at, key in enumerate(wording.keys) if key in ("or", "或")} - applied
    # "Who is a manager" names a column, and wants only the rows that say yes in it.
    for label in labels - {condition.label for condition in conditions}:
        if _is_fully_named(wording, label) and any(_denies(rows[at], label) for at in matching):
            unapplied |= (wording.found_in([label]) & wording.content) - applied - setting
    return Selection(matching, conditions, unapplied)


def _places(conditions: Sequence[Condition]) -> set[int]:
    return {at for condition in conditions for at in condition.places}


def _denies(row: Cells, label: str) -> bool:
    return row.keys() != {""} and row.get(label, "-").lower() in _NO


def _is_fully_named(wording: Wording, label: str) -> bool:
    return bool(label) and set(keys(label)) <= set(wording.keys)


def _phrases(words: Phrase, within: Set[Phrase] | None = None) -> Iterator[tuple[int, Phrase]]:
    """Each run of the words, with where it starts. Given `within`, only the runs that are among those."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
            if within is not None and words[start:end] not in within:
                break
            yield start, words[start:end]


def _hits(wording: Wording, rows: Sequence[Cells], columns: Set[str]) -> dict[Phrase, dict[str, _Hits]]:
    """Where each phrase of the question occurs. A whole value may have its words in any order."""
    asked = {phrase for _, phrase in _phrases(wording.keys)}
    in_any_order = {tuple(sorted(phrase)): phrase for phrase in sorted(asked)}
    holders = defaultdict[tuple[str, str], list[int]](list)
    for at, row in enumerate(rows):
        for label in row.keys() & columns:
            holders[label, row[label]].append(at)
    hits = defaultdict[Phrase, dict[str, _Hits]](lambda: defaultdict(_Hits))
    for (label, value), holding in holders.items():
        words = keys(value)
        if not (partial := {phrase for _, phrase in _phrases(words, asked)}):
            continue
        items = [words, *map(keys, _ITEMS.split(value))]
        is_prose = word_count(max(items[1:] if not label else items, key=len)) > _LONGEST_NAME
        for item in items[: 1 if is_prose else None]:
            reordered = None if any(map(str.isdigit, item)) else in_any_order.get(tuple(sorted(item)))
            if whole := item if item in asked else reordered:
                hits[whole][label].whole.update(holding)
        for phrase in partial:
            hits[phrase][label].partial.update(holding)
            hits[phrase][label].in_prose |= is_prose
    return hits


def _conditions(
    wording: Wording, hits: Mapping[Phrase, Mapping[str, _Hits]], naming: Set[int], size: int
) -> list[Condition]:
    """In the question's order. Of phrases that overlap, the longest wins."""
    found: list[Condition] = []
    taken: set[int] = set()
    for start, phrase in sorted(_phrases(wording.keys), key=lambda run: -len(run[1])):
        places = range(start, start + len(phrase))
        if phrase not in hits or not taken.isdisjoint(places):
            continue
        if condition := _whole(wording, places, hits[phrase]) or _partial(wording, places, hits[phrase], naming, size):
            found.append(condition)
            taken |= condition.places
    return sorted(found, key=lambda condition: min(condition.places))


def _whole(wording: Wording, places: range, hits: Mapping[str, _Hits]) -> Condition | None:
    words = [wording.words[at] for at in places]
    is_pronoun = [word.text for word in words] in (["it"], ["us"])
    if is_pronoun or (wording.content.isdisjoint(places) and not any(word.is_capitalised for word in words)):
        return None
    return _in_columns(wording, places, {label: hit.whole for label, hit in hits.items() if hit.whole}, exact=True)


def _partial(
    wording: Wording, places: range, hits: Mapping[str, _Hits], naming: Set[int], size: int
) -> Condition | None:
    words, content = [wording.words[at] for at in places], wording.content.intersection(places)
    if places.start not in content or words[-1].is_neutral or wording.weight(content) < 1:
        return None
    if content & (wording.negations | wording.comparisons):
        return None
    columns = {label: hit.partial for label, hit in hits.items() if hit.partial}
    if content <= naming and not content <= wording.numbers:  # a year in the title may be in only some of the rows
        # A label such as "Layoff/Closure" names its values. The one that most rows have stands for the whole table.
        columns = {
            label: rows
            for label, rows in columns.items()
            if "/" in label and wording.found_in([label]) >= set(places) and 2 * len(rows) < size
        }
    names = {label: rows for label, rows in columns.items() if not hits[label].in_prose}
    if not names and len(content) < len(places):  # in prose, function words join two things and not one name
        return None
    is_name = bool(names) and all(word.is_capitalised for word in words)
    condition = _in_columns(wording, places, names or columns, exact=is_name)
    return condition and replace(condition, in_prose=hits[condition.label].in_prose)


def _in_columns(wording: Wording, places: range, columns: Mapping[str, Set[int]], exact: bool) -> Condition | None:
    """Of several columns, the one that the question names just before the value, or else anywhere, or else all."""
    if not columns:
        return None
    labelled = sorted(columns.keys() - {""}, key=lambda label: (-len(columns[label]), label)) or [""]
    named = [label for label in labelled if _is_fully_named(wording, label)]
    beside = [label for label in named if wording.found_in([label]) & {places.start - 1, places.start - 2}]
    chosen = beside or named or labelled
    # Rows may lose their labels where a table runs on to another page.
    rows = frozenset(columns.get("", ())).union(*(columns[label] for label in chosen))
    return Condition(
        frozenset(places), chosen[0], rows, exact, ambiguous=rows > {*columns[chosen[0]], *columns.get("", ())}
    )


def _applicable(wording: Wording, found: Sequence[Condition], naming: Set[int]) -> list[Condition]:
    """Without numbers that may be bounds, and without parts of names that no row has, as "San" is of "San Remo"."""
    unknown = wording.content - naming - _places(found)
    compares = bool(wording.comparisons - _places(found))
    applicable = []
    for condition in found:
        first, last = min(condition.places), max(condition.places)
        if condition.places & wording.numbers:
            is_bound = compares or (first > 0 and wording.keys[first - 1] in ("from", "to", "by", "从", "到", "至"))
            is_piece = bool(wording.numbers & {first - 1, last + 1})
            if is_bound or is_piece or condition.ambiguous:
                continue
        if not any(at in unknown and wording.words[at].is_capitalised for at in (first - 1, last + 1)):
            applicable.append(condition)
    # A word in a long cell is weak evidence of a condition, so only the rarest is tried, for lack of a better one.
    firm = [condition for condition in applicable if not condition.in_prose]
    return firm or sorted(applicable, key=lambda condition: len(condition.rows))[:1]


def _alternatives(wording: Wording, conditions: Sequence[Condition]) -> list[list[Condition]]:
    """Values of one column are alternatives, as in "Oslo and Bergen", unless nothing stands between them."""
    groups: list[list[Condition]] = []
    for condition in conditions:
        if groups and _are_alternatives(wording, groups[-1][-1], condition):
            groups[-1].append(condition)
        else:
            groups.append([condition])
    return groups


def _are_alternatives(wording: Wording, one: Condition, following: Condition) -> bool:
    if wording.turn_of(min(one.places)) != wording.turn_of(min(following.places)):
        return False
    apart = (one.exact and following.exact) or min(following.places) - 1 not in one.places
    return apart and one.label == following.label and one.rows.isdisjoint(following.rows)
