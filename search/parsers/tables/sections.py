"""Rows that name a part of their table, such as `Summer` above the summer's prices."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from search.core.rows import MAX_LABEL_CHARS
from search.parsers.tables.cells import COLONS, NUMBER, form_of, is_total, is_words, names_season, totalled_name
from search.parsers.tables.rows import Row
from search.text.sentences import ends_sentence

MAX_DEPTH = 3

_NOTES = ("*", "note:", "notes:", "source:", "注：", "注:", "备注：", "说明：", "来源：")


def is_title(row: Row) -> bool:
    text = row.filled[0]
    return len(row.filled) == 1 and len(text) <= MAX_LABEL_CHARS and not is_note(row)


def is_note(row: Row) -> bool:
    text = row.filled[0]
    is_sentence = ends_sentence(text) and not text.endswith(COLONS)
    return len(row.filled) == 1 and (is_sentence or text.lower().startswith(_NOTES))


def with_sections(rows: Sequence[Row]) -> Iterator[tuple[tuple[str, ...], Row]]:
    """The filled rows, each with the names of the sections that it is in, and without the rows that give those."""
    names = _section_rows(rows)
    last = max(names, default=0)
    path: tuple[str, ...] = ()
    opened: list[str] = []
    subtotals = set()
    for at, row in enumerate(rows):
        if at in names:
            opened.append(row.filled[0].rstrip(":： "))
        elif not row.filled or (row.spans_table and not opened):
            path = () if not row.filled or is_title(row) else path
            if row.filled:
                yield (), row
        else:
            if opened:
                path, opened = (*_outer(path, len(opened)), *opened), []
            if path and is_total(row.filled[0]):
                if at < last:
                    subtotals.add(row.filled[0])
                elif row.filled[0] not in subtotals:
                    path = ()
            yield path, row


def fill_groups(rows: Sequence[Row]) -> Sequence[Row]:
    """Repeat a name that the first column gives once for several rows, if the groups' rows have the same names."""
    wide = [row for row in rows if row.filled]
    if not wide or not wide[0][0] or all(row[0] for row in wide) or not all(row[1] or row[0] for row in wide):
        return rows
    opening = Counter(row[1] for row in wide if row[0] and not is_total(row[0]))
    following = Counter(row[1] for row in wide if not row[0])
    is_pivoted = all(map(is_words, following)) and min(opening.total(), following.total()) > 1
    if not (is_pivoted and opening.keys().isdisjoint(following) and len(opening) * 2 <= opening.total()):
        return rows
    filled, name = [], ""
    for row in rows:
        name = row[0] or (name if row.filled and not is_total(row[1]) else "")
        filled.append(row if row[0] or not name else replace(row, cells=[name, *row.cells[1:]]))
    return filled


def _outer(path: tuple[str, ...], replaced: int) -> tuple[str, ...]:
    return path[: max(len(path) - replaced, 0)]


def _section_rows(rows: Sequence[Row]) -> set[int]:
    """A lone cell may as well be a record that lacks its values, so it takes a sign that it is more."""
    filled = [at for at, row in enumerate(rows) if row.filled]
    if not (wide := [at for at in filled if len(rows[at].filled) > 1]):
        return set()
    margin = min(rows[at].columns[0] for at in wide[:100])
    lone = [
        at
        for at in filled
        if at < wide[-1]
        and len(rows[at].filled) == 1
        and (is_title(rows[at]) or _is_season(rows[at]))
        and (rows[at].columns[0] <= margin or rows[at].spans_table)
        and form_of(rows[at].filled[0]) != NUMBER
    ]
    signs: list[Callable[[int], bool]] = [
        lambda at: (
            rows[at].spans_table or rows[at].is_bold or rows[at].is_header or rows[at].filled[0].endswith(COLONS)
        ),
        lambda at: rows[at].columns[0] < margin,
    ]
    if marked := [at for at in lone if any(sign(at) for sign in signs)]:
        return _short_runs(marked)
    names = {rows[at][margin] for at in wide}
    if not (lone := [at for at in lone if rows[at].filled[0] not in names]):
        return set()
    if len(lone) > 1 and lone[0] == filled[0]:
        if len(names) <= 0.75 * len(wide):
            return _short_runs(lone)
        if all(not rows[at - 1].filled for at in lone[1:]) or _are_spread(lone, wide):
            return set(lone)
    is_seasonal = all(_is_season(rows[at]) for at in lone) and not any(map(names_season, names))
    totals = set(map(totalled_name, names))
    has_totals = all(rows[at].filled[0].lower() in totals for at in lone)
    return _short_runs(lone) if is_seasonal or has_totals or _parts_repeat(rows, lone, wide, margin) else set()


def _is_season(row: Row) -> bool:
    text = row.filled[0]
    return len(text) <= MAX_LABEL_CHARS // 2 and names_season(text) and not text.lower().startswith(_NOTES)


def _short_runs(places: list[int]) -> set[int]:
    runs = ([at for _, at in run] for _, run in groupby(enumerate(places), lambda pair: pair[1] - pair[0]))
    return {at for run in runs for at in run[-MAX_DEPTH:]}


def _parts_repeat(rows: Sequence[Row], lone: list[int], wide: list[int], column: int) -> bool:
    """Whether names come again after the lone cells, and never between two of them."""
    placed = {(bisect(lone, at), rows[at][column]) for at in wide}
    return len(placed) == len(wide) and len({name for _part, name in placed}) <= 0.75 * len(wide)


def _are_spread(lone: list[int], wide: list[int]) -> bool:
    """Whether each has a few rows under it."""
    return all(following - at > 2 for at, following in pairwise([*lone, wide[-1] + 1]))
