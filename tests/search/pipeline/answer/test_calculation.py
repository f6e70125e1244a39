from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.messages import Problem
from search.pipeline.answer.calculation.quantities import Notation, read_column
from search.pipeline.answer.calculation.query import TableQuery, run
from search.pipeline.answer.calculation.totals import total_rows

ROWS = [
    {"Item": "Desk", "Team": "Sales", "Cost": "€1,200.50", "Bought": "2024-03-01"},
    {"Item": "Lamp", "Team": "sales ", "Cost": "€40", "Bought": "4 May 2024"},
    {"Item": "Chair", "Team": "Legal", "Cost": "(€100)", "Bought": "2023-12-31"},
    {"Item": "Plant", "Team": "Legal"},
    {"Item": "Total", "Cost": "€1,140.50"},
]


def results(operation, column=None, where=(), group_by=None):
    where = [{"column": name, "test": test, "values": values} for name, test, *values in where]
    found = run(TableQuery(operation=operation, column=column, where=where, group_by=group_by), ROWS, total_rows(ROWS))
    return [(result.group, result.value, result.rows) for result in found]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (("count",), [("", "4", [0, 1, 2, 3])]),
        (("sum", "Cost"), [("", "€1,140.50", [0, 1, 2])]),
        (("average", "Cost", [("Team", "=", "SALES")]), [("", "€620.25", [0, 1])]),
        (("min", "Cost"), [("", "(€100)", [2])]),
        (("max", "Bought"), [("", "4 May 2024", [1])]),
        (("count", None, [("Bought", ">=", "2024-01-01"), ("Cost", "<", "1,000")]), [("", "1", [1])]),
        (("count", None, [("Item", "!=", "desk", "lamp")]), [("", "2", [2, 3])]),
        (("count", None, [("Cost", "=", 40)]), [("", "1", [1])]),
        (("sum", "Cost", (), "Team"), [("Sales", "€1,240.50", [0, 1]), ("Legal", "-€100", [2])]),
        (("count", None, [("Team", "contains", "nobody")]), []),
    ],
)
def test_a_query_gives_its_result_with_the_rows_that_it_rests_on(query, expected):
    assert results(*query) == expected


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234,5", "2,25", "7"], ["1234.5", "2.25", "7"]),
        (["1 234,5", "−3"], ["1234.5", "-3"]),
        (["$4.2M", "$300k", "-$5"], ["4200000", "300000", "-5"]),
        (["12.3万元", "５００元", "¥7"], ["123000", "500", "7"]),
        (["1.2 million", "900,000", "1.5 万"], ["1200000", "900000", "15000"]),
        (["1 day", "3 days", "n/a"], ["1", "3", None]),
    ],
)
def test_figures_are_read_as_people_write_them(cells, numbers):
    assert read_column("A", cells, Notation.of(cells)).values == [number and Decimal(number) for number in numbers]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["5", "about 7"], "about 7"),
        (["$5", "€7"], "different units"),
        (["500k", "1.2m"], "different units"),
        (["100", "50-"], "50-"),
        (["3-5", "1-2"], "date"),
        (["1,5", "2.5"], "2.5"),
    ],
)
def test_a_cell_that_cannot_be_read_is_named_and_never_skipped(cells, cause):
    with pytest.raises(Problem, match=cause):
        read_column("A", cells, Notation.of(cells))


@given(st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1, max_size=8))
def test_a_sum_is_exact(amounts):
    (result,) = run(TableQuery(operation="sum", column="A"), [{"A": f"{amount:,f}"} for amount in amounts], set())
    assert Decimal(result.value.replace(",", "")) == sum(amounts)


@given(st.lists(st.text("0123456789.,-$%( )/万", max_size=12), max_size=3))
def test_any_cells_give_values_or_a_problem(cells):
    try:
        assert len(read_column("A", cells, Notation.of(cells)).values) == len(cells)
    except Problem as problem:
        assert str(problem)


@pytest.mark.parametrize("name", ["Total", "Total expenses", "Oslo Total", "Total (2024)", "合计"])
def test_a_sheets_own_totals_are_found_by_their_sums(name):
    rows = [
        {"A": label, "B": str(amount)} for label, amount in (("x", 10), ("y", 20), (name, 30), ("z", 5), (name, 35))
    ]
    assert total_rows(rows) == {2, 4}


def test_a_firm_called_total_is_kept_and_a_doubtful_row_is_named():
    firms = [{"Firm": firm, "Land": "France", "Sales": sales} for firm, sales in (("Elf", "10"), ("Total", "30"))]
    assert total_rows(firms) == set()
    with pytest.raises(Problem, match="Total Wine"):
        total_rows([{"Firm": "Elf", "Sales": "10"}, {"Firm": "Total Wine", "Sales": "30"}])


def test_the_whole_column_says_what_a_point_means():
    rows = [{"A": "a", "B": "1.200"}, {"A": "a", "B": "950"}, {"A": "b", "B": "1.300,50"}]
    assert run(TableQuery(operation="sum", column="B", group_by="A"), rows, set())[0].value == "2,150"


@pytest.mark.parametrize(("cells", "test", "value"), [(["5%", "5%", "6%"], "!=", "5"), (["1.1", "1.10"], "=", "1.1")])
def test_a_figure_equals_itself_with_a_unit_but_not_another_version(cells, test, value):
    query = TableQuery(operation="count", where=[{"column": "A", "test": test, "values": [value]}])
    assert run(query, [{"A": cell} for cell in cells], set())[0].value == "1"


def test_one_date_of_a_column_says_whether_the_day_comes_first():
    query = TableQuery(operation="count", where=[{"column": "A", "test": "<", "values": ["2025-04-01"]}])
    assert run(query, [{"A": "03/04/2025"}, {"A": "03/16/2025"}], set())[0].value == "2"
    assert run(query, [{"A": "03/04/2025"}, {"A": "16/03/2025"}], set())[0].value == "1"
    with pytest.raises(Problem, match="two ways"):
        run(query, [{"A": "03/04/2025"}], set())
