from datetime import date

import pytest

from search.messages import Problem
from search.text.dates import parse_date


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-25",
        "2024/3/25",
        "25.03.2024",
        "03/25/2024",
        "25 March 2024",
        "Mar 25, 2024",
        "2024年3月25日",
        "20240325",
        "2024-03-25T23:10:00+08:00",
    ],
)
def test_spellings(written):
    assert parse_date(written) == date(2024, 3, 25)


def test_year_first_is_never_ambiguous():
    assert parse_date("2024-01-02") == date(2024, 1, 2)
    assert parse_date("2024") == date(2024, 1, 1)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("01/02/2024", "two ways"),
        ("soon", "not a date"),
        ("March 5", "not a date"),
        ("9" * 99, "not a date"),
        ("2024-13-05", "not a date"),
    ],
)
def test_refusals_name_the_cause(written, cause):
    with pytest.raises(Problem, match=cause):
        parse_date(written)
