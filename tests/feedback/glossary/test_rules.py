"""What is proposed from one rewrite, one pin, or several pins."""

import pytest

from feedback.glossary import initials, recurring, rewrites
from feedback.models import Event
from search.text.terms import terms

WRITTEN = set(
    terms(
        "Staff get days of paid time off. The Oslo office has a canteen, open since 2021. Enable or disable the "
        "Django REST Framework (DRF). Who can approve a request? 公司员工每年享有带薪年休假十五天。"
    )
)


def idf(asked):
    return {term: 1.0 for term in asked if term in WRITTEN}


def pairs(definitions):
    return [(each.term, each.meaning) for each in definitions if each]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("How much PTO do I get?", "how much paid time off do I get", ("PTO", "paid time off")),
        ("Where is the mess hall?", "Where is a canteen?", ("mess hall", "canteen")),
        ("enable DRF", "enable Django REST Framework", ("DRF", "Django REST Framework")),
        ("Oslo staff ↳ and PTO?", "and paid time off?", ("PTO", "paid time off")),
        ("年假有几天", "带薪年休假有几天", ("年假", "带薪年休假")),
        ("公司年假有几天", "公司年休假有几天", ("年假", "年休假")),
        ("PTO有几天", "带薪年休假有几天", ("PTO", "带薪年休假")),
        ("enable DRF", "disable DRF", None),
        ("the Bergen office", "the Oslo office", None),
        ("staff in 1999", "staff in 2021", None),
        ("the cantene", "the canteen", None),
        ("How much PTO?", "How much gibberish?", None),
        ("How much PTO?", "How much PTO in Oslo?", None),
        ("How much PTO in Oslo?", "How much PTO?", None),
        ("how do wombats dig their deep burrows", "Oslo office", None),
        ("???", "!!!", None),
    ],
)
def test_a_rewrite(before, after, expected):
    assert pairs([rewrites.replacement(before, after, idf)]) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("question", "heading", "passage", "expected"),
    [
        ("How much PTO?", "", "Staff get paid time off.", ("PTO", "paid time off")),
        ("how much pto", "Paid time off", "Staff get 27 days.", ("PTO", "paid time off")),
        ("PTO有几天", "", "Staff get paid time off.", ("PTO", "paid time off")),
        ("Where are the ToS?", "", "Read the terms of service first.", ("ToS", "terms of service")),
        ("Who is the DOJ?", "", "Write to the Department of Justice.", ("DOJ", "Department of Justice")),
        ("Who runs HR?", "", "Ada runs Human Resources.", ("HR", "Human Resources")),
        ("Who runs HR?", "", "Ada hires recruiters.", None),
        ("How much PTO?", "", "Paid time off (PTO) is 27 days.", None),
        ("How much PTO?", "", "It is paid. Time off is free.", None),
        ("How much PTO?", "", "Paid time off, and part time offers.", None),
        ("Is it free?", "Information Technology", "It is free.", None),
        ("Where is the cat?", "", "Call all teams.", None),
    ],
)
def test_initials(question, heading, passage, expected):
    assert pairs(initials.abbreviations(question, heading, passage, idf)) == ([expected] if expected else [])


def recurs(*pins):
    made = [
        recurring.Pin(Event(pk=pk, question=question, quote=quote), title, ())
        for pk, (question, title, quote) in enumerate(pins, 1)
    ]
    return pairs(definition for definition, _ in recurring.recurring_words(made, idf))


def test_a_word_that_keeps_being_pinned_to_one_heading_or_phrase():
    days, approve = "How many days of furlough?", "Who can approve furlough?"
    leave, other = ("Paid time off", "Staff get 27 days."), ("Canteen", "Soup is served.")
    assert recurs((days, *leave), (approve, *leave)) == [("furlough", "paid time off")]
    assert recurs((days, "A", "Staff get paid time off."), (approve, "B", "Leads grant paid time off.")) == [
        ("furlough", "paid time off")
    ]
    assert recurs(("充电假有几天", "带薪年休假", "十五天"), ("谁批准充电假", "带薪年休假", "主管")) == [
        ("充电假", "带薪年休假")
    ]
    assert recurs((days, *leave)) == recurs((days, *leave), (days.lower(), *leave)) == []
    assert recurs((days, *leave), (approve, *other)) == []
    assert recurs((f"{days} For wombats", *leave), (f"{approve} For wombats", *leave)) == []
    assert recurs(("How many days for staff?", *leave), ("How many can approve staff?", *leave)) == []
