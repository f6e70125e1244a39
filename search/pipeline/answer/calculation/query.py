"""A read-only query over a table's rows. It is data and not code, so it can do nothing but select and add up."""

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from search.messages import Problem
from search.messages import gettext_noop as _
from search.pipeline.answer.calculation.quantities import Notation, has_decimal_comma, is_blank, number_in, read_column
from search.pipeline.answer.lists.conditions import Cells
from search.text.dates import parse_date

Operation = Literal["none", "list", "count", "sum", "average", "max", "min"]
Test = Literal["=", "!=", "<", "<=", ">", ">=", "contains"]

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MOST_GROUPS = 50


class Condition(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    column: str
    test: Test
    values: list[str] = Field(min_length=1, max_length=20)  # any one will do, or with != none may


class TableQuery(BaseModel):
    operation: Operation
    column: str | None = None
    where: list[Condition] = Field([], max_length=8)  # all must hold
    group_by: str | None = None

    @property
    def columns(self) -> set[str]:
        return set(filter(None, (self.column, self.group_by, *(condition.column for condition in self.where))))


class Result(NamedTuple):
    group: str
    value: str
    rows: list[int]  # that it rests on
    size: Decimal = Decimal(0)  # by which groups are ordered


def run(query: TableQuery, rows: Sequence[Cells], totals: Set[int]) -> list[Result]:
    """One for each group, the largest first, or none if no row matches. `totals` are left out. Raises Problem."""
    if unknown := query.columns.difference(*rows):
        raise Problem(_("The table has no column “%(column)s”."), column=min(unknown)[:100])
    if not query.column and query.operation not in ("list", "count"):
        raise Problem(_("The query names no column."))
    notations = {label: Notation.of([row.get(label, "") for row in rows]) for label in query.columns}
    selected = sorted(set(range(len(rows))) - totals)
    if query.operation == "count" and query.column:
        selected = [at for at in selected if not is_blank(rows[at].get(query.column, ""))]
    for condition in sorted(query.where, key=lambda one: one.test in _ORDERS):  # so that fewer cells must be numbers
        passed = _passes(
            condition, [rows[at].get(condition.column, "") for at in selected], notations[condition.column]
        )
        selected = [at for at, passes in zip(selected, passed, strict=True) if passes]
    groups, names = defaultdict(list), dict[str, str]()
    for at in selected:
        name = rows[at].get(query.group_by, "") if query.group_by else ""
        groups[names.setdefault(_folded(name), name)].append(at)
    if len(groups) > _MOST_GROUPS:
        raise Problem(_("There are more than %(most)s groups."), most=_MOST_GROUPS)
    notation = notations.get(query.column or "", Notation())
    results = (_aggregate(query, group, {at: rows[at] for at in own}, notation) for group, own in groups.items())
    return sorted(filter(None, results), key=lambda result: -result.size)


def _aggregate(query: TableQuery, group: str, rows: dict[int, Cells], notation: Notation) -> Result | None:
    if query.operation in ("list", "count"):
        return Result(group, f"{len(rows):,}", list(rows), Decimal(len(rows)))
    label = query.column or ""
    column = read_column(label, [row.get(label, "") for row in rows.values()], notation)
    values: dict[int, Any] = {at: value for at, value in zip(rows, column.values, strict=True) if value is not None}
    if not values:
        return None
    is_numeric = all(isinstance(value, Decimal) for value in values.values())
    if query.operation in ("max", "min"):
        extreme = (max if query.operation == "max" else min)(values.values())
        holders = [at for at in values if values[at] == extreme]
        return Result(group, rows[holders[0]][label], holders, extreme if is_numeric else Decimal(0))
    if not is_numeric:
        raise Problem(_("Dates cannot be added up."))
    total = sum(values.values(), Decimal(0))
    if query.operation == "average":
        total = (total / len(values)).quantize(Decimal(10) ** min(-2, int(total.as_tuple().exponent)))
    return Result(group, column.with_unit(total), list(values), total)


def _passes(condition: Condition, cells: Sequence[str], notation: Notation) -> list[bool]:
    wanted = {_folded(value) for value in condition.values}
    if condition.test == "contains":
        return [any(value in _folded(cell) for value in wanted) for cell in cells]
    if condition.test not in _ORDERS:
        # 5 is $5.00, unless some cell says just that: 1.1 may be another version than 1.10.
        absent = wanted.difference(map(_folded, cells))
        numbers = {_proposed_number(value) for value in absent} - {None}
        is_same = (
            _folded(cell) in wanted
            or (is_blank(cell) and "" in wanted)
            or number_in(cell, notation.decimal_comma) in numbers
            for cell in cells
        )
        return [same == (condition.test == "=") for same in is_same]
    column, typed = read_column(condition.column, cells, notation), condition.values[0]
    is_numeric = all(isinstance(value, Decimal | None) for value in column.values)
    if (bound := _proposed_number(typed) if is_numeric else parse_date(typed)) is None:
        raise Problem(_("“%(value)s” under %(column)s is not a number."), value=typed[:60], column=condition.column)
    return [value is not None and _ORDERS[condition.test](value, bound) for value in column.values]


def _proposed_number(value: str) -> Decimal | None:
    return number_in(value, has_decimal_comma([value]))


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
