import random

import pytest

from search.core.layout import Part
from search.core.passage import Passage
from search.pipeline.answer.contradiction import Statement, contradictions
from search.pipeline.quotes import Quote
from search.text.values import expected_answer_type, values
from tests.feedback.driving import edited, events, item, run_of
from tests.search.pipeline.multihop.firm import REFUND


def test_both_sides_are_shown_and_a_choice_is_feedback(firm, api):
    run = run_of(api, REFUND)
    (conflict,) = run["conflicts"]
    sides = {side["value"]: side for side in conflict["sides"]}
    assert conflict["kind"] == "number" and sides.keys() == {"30", "14"}
    assert [each["passage"] for each in sides["14"]["citations"]] == [item(run, "new")["passage"]]
    chosen = edited(api, run, *sides["14"]["edits"])
    assert sorted(event["data"]["grade"] for event in events(api, "?kind=label&actor=person")) == [0, 2]
    for later in (chosen, run_of(api, REFUND)):
        assert not later["conflicts"] and "14 days" in later["answer"]["text"] and "30" not in later["answer"]["text"]
    api.delete(f"/api/v1/collections/notes/documents/{item(run, 'old')['document']}/")
    assert api.get(f"/api/v1/runs/{run['id']}/").json()["conflicts"] == []


def statement(text):
    passage = Passage(1, 1, "", "", "", text, parts=(Part(0, len(text), "text", None),))
    return Statement(Quote(passage, 0, len(text), "text"), 1.0)


@pytest.mark.parametrize(
    ("question", "one", "other", "sides"),
    [
        (
            "When was it opened?",
            "It opened on 4 May 2019.",
            "The opening was on June 4, 2019.",
            ("4 May 2019", "June 4, 2019"),
        ),
        ("When was it opened?", "It opened on 4 May 2019.", "It opened on May 4th, 2019.", None),
        ("When was it opened?", "It opened in 2019.", "The opening was on 4 May 2019.", None),
        (
            "Who wrote the report?",
            "The report was written by Ana Silva.",
            "The report was written by Li Wei.",
            ("Ana Silva", "Li Wei"),
        ),
        ("Who wrote the report?", "The report was written by Ana Silva.", "The report was written by Silva.", None),
        ("What is the price?", "The price is $1,200 a year.", "The price is $1200 a year.", None),
        ("What is the price?", "Its price is $12.", "We raised the price to $15 last week.", ("$12", "$15")),
        ("How long is the trial?", "The trial lasts 2 weeks.", "A trial runs for 14 days in all.", None),
        ("revenue in 2020", "Revenue in the year 2020 was high.", "Revenue in the year 2021 was high.", None),
        ("员工每年有几天年假？", "员工每年享有十天年假。", "员工每年享有十五天年假。", ("十", "十五")),
        ("退款期限是多少天？", "顾客可在30天内申请退款。", "退款须在购买后14天内提出。", ("30", "14")),
        (
            "这部电影的导演是谁？",
            "这部电影由陈明远执导，很受欢迎。",
            "这部电影由林晓雯执导，很受欢迎。",
            ("陈明远", "林晓雯"),
        ),
    ],
)
def test_what_counts_as_a_dispute(question, one, other, sides):
    pairs = {
        (a.text, b.text)
        for a, b in contradictions(statement(one), statement(other), expected_answer_type(question), question)
    }
    assert pairs == ({sides} if sides else set())


def test_values_are_substrings_in_order_and_no_text_disputes_itself():
    chance = random.Random(0)
    pieces = "The May 4 2019 , . $3.5 million Ana O'Neil J.R. 年 月 《红楼梦》 陈 % of - 12:30 É by is".split()
    for _ in range(400):
        one, other = ("".join(chance.choice(pieces) + chance.choice(["", " "]) for _ in range(9)) for _ in range(2))
        found = values(one)
        assert all(one[each.start : each.end] == each.text for each in found)
        assert [each.start for each in found] == sorted({each.start for each in found})
        kind = chance.choice(["name", "date", "number", None])
        assert not list(contradictions(statement(one), statement(one), kind, "what"))
        for a, b in contradictions(statement(one), statement(other), kind, "what"):
            assert a.text in one and b.text in other


@pytest.mark.parametrize(
    ("other", "sides"),
    [
        ("After a long search, the board has made Li Wei the chief executive of Norvik.", {"Ana Silva", "Li Wei"}),
        ("After a long search, the board has made Li Wei the chief accountant of Norvik.", set()),
        ("Norvik's chief executive, Ana Silva, met Li Wei on Monday.", set()),
    ],
)
def test_sources_that_are_worded_differently_disagree_by_meaning(make_collection, api, other, sides):
    texts = {"about": "Ana Silva runs Norvik as its chief executive.", "news": other}
    make_collection([{"source": source, "title": "", "text": text} for source, text in texts.items()])
    run = run_of(api, "Who is the chief executive of Norvik?")
    assert {side["value"] for conflict in run["conflicts"] for side in conflict["sides"]} == sides


def test_a_passage_with_no_word_of_the_question_disputes_nothing(make_collection, ask):
    texts = {"Juniper": "Juniper costs $15 per user per month, billed yearly.", "银杏版": "银杏版每人每月收费 199 元。"}
    plans = [{"source": name, "title": name, "text": text} for name, text in texts.items()]
    record = ask(make_collection(plans), "Juniper price").record
    assert len(record.evidence) == 2 and record.conflicts == ()
