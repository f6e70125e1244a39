import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.text.quantities import quantities


@pytest.mark.parametrize(
    ("unit", "spellings"),
    [
        ("money", ["$2,000", "USD 2000", "2000 dollars", "2000 euros", "2000元", "两千块"]),
        ("day", ["90 days", "ninety days", "90-day", "90 business days", "90天", "九十个工作日"]),
        ("month", ["3 months", "Three Months", "3个月"]),
        ("percent", ["15%", "15 per cent", "15％"]),
        ("date", ["1 March", "March 1st", "3月1日"]),
        ("time of day", ["8:30", "08:30"]),
        ("seat", ["4 seats", "four seats"]),
    ],
)
def test_spellings_of_one_quantity_are_equal(unit, spellings):
    found = [quantity for spelling in spellings for quantity in quantities(f"It is {spelling}.")]
    assert [quantity.text for quantity in found] == spellings
    assert len(set(found)) == 1 and found[0].unit == unit


@pytest.mark.parametrize(
    ("sentence", "units"),
    [
        ("Come 3 mornings a week.", ["morn"]),
        ("It is 2500 per month.", [""]),
        ("It is 2500. Days vary.", [""]),
        ("2. Since 2027 you may take a second one.", []),
        ("Pay $5 by 30 June at 9:00.", ["money", "date", "time of day"]),
    ],
)
def test_units(sentence, units):
    assert [quantity.unit for quantity in quantities(sentence)] == units


@given(st.lists(st.sampled_from([*"$%-:.,个天元五十½ ", "12", "2027", "May", "two", "days", "USD", "年"])).map("".join))
def test_a_quantity_is_in_its_sentence_and_has_a_number(sentence):
    assert all(quantity.text in sentence and quantity.numbers for quantity in quantities(sentence))
