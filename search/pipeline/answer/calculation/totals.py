"""A sheet's own totals, which a calculation would count twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal

from search.messages import Problem
from search.messages import gettext_noop as _
from search.pipeline.answer.calculation.quantities import has_decimal_comma, is_blank, number_in
from search.pipeline.answer.lists.conditions import Cells

_WORD = r"(?:grand |sub-? ?)?totals?|sum|[合总小]计|总和"
_TOTAL = re.compile(rf"\A(?:{_WORD})(?![a-z])|(?<![a-z])(?:{_WORD})[:：]?\Z", re.IGNORECASE)
_BARE = re.compile(rf"(?:{_WORD})[:：]?", re.IGNORECASE)


def total_rows(rows: Sequence[Cells]) -> set[int]:
    """A row that is named like one is a total if it adds up those above it, or leaves out cells that others have.

    Raises Problem where it could be either.
    """
    names = {at: cell for at, row in enumerate(rows) for cell in row.values() if _TOTAL.search(cell.strip()[:200])}
    if not names:
        return set()
    ((usual, _count),) = Counter(map(len, rows)).most_common(1)
    columns = defaultdict(list)
    for row in rows:
        for label, cell in row.items():
            columns[label].append(cell)
    commas = {label: has_decimal_comma(cells) for label, cells in columns.items()}
    found, overall, lately = set[int](), defaultdict[str, Decimal](Decimal), defaultdict[str, Decimal](Decimal)
    for at, row in enumerate(rows):
        numbers = {label: number for label in row if (number := number_in(row[label], commas[label])) is not None}
        if at in names:
            adds_up = any(number and number in (overall[label], lately[label]) for label, number in numbers.items())
            is_alone = sum(label not in numbers and not is_blank(row[label]) for label in row) == 1
            if (adds_up and (is_alone or len(row) < usual)) or (is_alone and (len(row) < usual or _is_bare(names[at]))):
                found.add(at)
                lately.clear()
                continue
            if is_alone or adds_up:
                raise Problem(_("The row “%(name)s” may or may not be a total."), name=names[at][:60])
        for label, number in numbers.items():
            overall[label] += number
            lately[label] += number
    return found


def _is_bare(name: str) -> bool:
    return bool(_BARE.fullmatch(name.strip()))
