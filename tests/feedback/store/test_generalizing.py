"""What two corrections have in common."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedback.store.drafting import Corrections
from feedback.store.generalizing import generalize

BULLETS, CUT = {"op": "style", "format": "bullets"}, {"op": "cut", "position": 2}


def made(question, *searches, others=()):
    return Corrections(question, list(searches), list(others))


@pytest.mark.parametrize(
    ("first", "second", "patterns", "searches"),
    [
        (
            made("Is Basic cheaper than Team?", "Basic price", "Team price"),
            made("Which costs less, Solo or Grand?", "Solo Price", "Grand price"),
            ("Is {A} cheaper than {B}?", "Which costs less, {A} or {B}?"),
            ["{A} price", "{B} price"],
        ),
        (
            made("how do I reset my password", "password reset procedure"),
            made("How do I reset my cable modem?", "cable modem reset procedure"),
            ("how do I reset my {a}",),
            ["{a} reset procedure"],
        ),
        (
            made("打印机怎么报修？", "打印机 维修流程"),
            made("空调怎么报修？", "空调 维修流程"),
            ("{a}怎么报修？",),
            ["{a} 维修流程"],
        ),
        (
            made("Where was the founder of Acme born?", "Acme founder", "#1 birthplace"),
            made("Where was the founder of Bolt Foods born?", "Bolt Foods founder", "#1 birthplace"),
            ("Where was the founder of {A} born?",),
            ["{A} founder", "#1 birthplace"],
        ),
    ],
)
def test_slots_stand_where_the_questions_differ(first, second, patterns, searches):
    spec = generalize(first, second)
    assert (spec.patterns, spec.searches) == (patterns, searches)


def test_only_the_shared_steps_are_kept():
    first = made("What does Basic cost?", "Basic price", others=[CUT, BULLETS])
    spec = generalize(first, made("What does Solo cost?", "Solo price", others=[BULLETS]))
    assert (spec.searches, spec.others) == (["{A} price"], [BULLETS])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (made("What does Basic cost?", "Basic price"), made("What does Solo cost?", "Solo discounts")),
        (made("What does Basic cost?", "Basic price"), made("what does basic cost", "Basic price")),
        (made("What does a seat cost?", "seat price"), made("What do the seats cost?", "seats price")),
        (made("What does Basic cost?", "Basic price"), made("How dear is Basic?", "Basic price")),
        (made("What does Basic cost?", others=[CUT]), made("Who runs Solo?", others=[CUT])),
        (made("What is Basic?", others=[BULLETS]), made("What is Solo?", others=[BULLETS])),
        (made("What does Basic cost?", others=[CUT]), made("What does Solo cost?", others=[BULLETS])),
    ],
    ids=[
        "other searches",
        "a repeat",
        "other endings",
        "a rewording",
        "other forms",
        "an empty form",
        "no shared step",
    ],
)
def test_corrections_that_are_not_alike_make_nothing(first, second):
    assert generalize(first, second) is None


WORDS = st.lists(
    st.sampled_from(["Basic", "Solo", "price", "of", "the", "{a}", "}", "#1", "价", "格", "?", "İ"]), max_size=7
)
CORRECTIONS = st.builds(made, WORDS.map(" ".join), WORDS.map(" ".join))


@given(CORRECTIONS, CORRECTIONS)
def test_whatever_the_words_a_template_has_steps_and_no_question_word_for_word(first, second):
    if spec := generalize(first, second):
        assert spec.steps and all("{" in pattern for pattern in spec.patterns)


def test_questions_of_two_forms_share_the_searches_about_their_subjects():
    first = made("What should I know before taking parental leave?", "who gets parental leave", "parental leave form")
    second = made("tell me the basics of advanced sick pay", "who gets advanced sick pay", "advanced sick pay form")
    assert generalize(first, second).searches == ["who gets {a}", "{a} form"]
