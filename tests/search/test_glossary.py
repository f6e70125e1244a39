"""The matcher, which needs no database."""

import random
import re

import pytest

from search.core.glossary import MOST_MATCHES, NO_GLOSSARY, Definition, Glossary, score_pairs


def glossary(entries):
    return Glossary(tuple(Definition(*entry) for entry in entries.items()))


TEAM = glossary(
    {
        "PTO": "paid time off",
        "PTO bank": "leave balance",
        "IT": "information technology",
        "US": "United States",
        "SOW": "statement of work",
        "KB": "knowledge base",
        "C++": "the native core",
        "年假": "带薪年休假",
        "调休": "补调休",
        "报销": "expenses",
    }
)


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("How much PTO do I get?", "How much paid time off do I get?"),
        ("pto, Pto and ＰＴＯ", "paid time off, paid time off and paid time off"),
        ("my PTO  bank and my PTO", "my leave balance and my paid time off"),
        ("Does IT ship it to us in the US?", "Does information technology ship it to us in the United States?"),
        ("IT部门在哪", "information technology部门在哪"),
        ("Is C++ fast?", "Is the native core fast?"),
        ("我的年假和PTO", "我的带薪年休假和paid time off"),
        ("报销PTO报销form", "expenses paid time off expenses form"),
        ("İİ PTO", "İİ paid time off"),
        ("What is PTO? ↳ And in the US?", "What is paid time off? ↳ And in the United States?"),
    ],
)
def test_a_term_gives_way_to_its_meaning(text, expanded):
    assert TEAM.expand(text) == expanded


@pytest.mark.parametrize(
    "text",
    [
        "laptop symptoms in crypto",
        "It is for us to sow",
        "HOW DO I RESET IT",
        "see KB-4417, pto_days, pto.md and pto@example.org",
        "补调休怎么申请",
        "",
    ],
)
def test_what_only_looks_like_a_term_stays(text):
    assert TEAM.expand(text) == text and not TEAM.notices(text)


def test_meanings_are_plain_text_and_are_not_expanded_again():
    chained = glossary({"a.b": r"\1 (c) %(x)s", "c": "d"})
    assert chained.expand("a.b axb c") == r"\1 (c) %(x)s axb d"
    assert str(*chained.notices("a.b")) == r"Searched with the glossary: a.b = \1 (c) %(x)s."


def test_a_query_takes_the_wording_of_the_first_text_that_has_either():
    query, term, meaning = "Is PTO in the SOW?", "Ask for PTO early.", "Paid time off is free."
    assert TEAM.worded_for(query, ["Nothing.", term, meaning]) == "Is PTO in the statement of work?"
    assert TEAM.worded_for(query, [meaning, term, "The SOW."]) == "Is paid time off in the SOW?"
    assert TEAM.annotate("my pto") == "my pto (paid time off)"
    assert NO_GLOSSARY.expand(query) == NO_GLOSSARY.annotate(query) == query


def test_an_expansion_is_bounded():
    assert TEAM.expand("PTO " * 500).count("paid") == MOST_MATCHES


def test_scores_come_back_in_the_order_of_their_texts():
    def lengths(query, texts):
        return [10 * len(query) + len(text) for text in texts]

    assert score_pairs(lengths, ["a", "bb", "a"], ["x", "xx", "xxx"]) == [11, 22, 13]


@pytest.mark.parametrize("seed", range(5))
def test_the_matcher_agrees_with_a_search_word_by_word(seed):
    chance = random.Random(seed)
    for _ in range(200):
        vocabulary, space = chance.choice([(["qa", "qab", "bqa", "zé", "x9"], " "), (list("年假休调"), "")])
        runs = {tuple(chance.choices(vocabulary, k=chance.randint(1, 3))) for _ in range(5)}
        meanings = {run: f"<{number}>" for number, run in enumerate(sorted(runs))}
        words = chance.choices(vocabulary, k=chance.randint(0, 12))
        text = space.join(chance.choice([str.lower, str.upper, str.title])(word) for word in words)
        entries = [Definition(space.join(run), meaning) for run, meaning in meanings.items()]
        matcher = Glossary(tuple(chance.sample(entries, len(entries))))

        expected = list(words)
        for run in sorted(runs, key=lambda run: (-len(space.join(run)), space.join(run))):
            for at in range(len(words)):
                if tuple(expected[at : at + len(run)]) == run:
                    expected[at : at + len(run)] = [meanings[run], *[""] * (len(run) - 1)]
        assert matcher.expand(text).lower() == space.join(filter(None, expected)), (text, entries)
        assert re.sub(r" \(<\d>\)", "", matcher.annotate(text)) == text
        assert matcher.worded_for(text, [text]) == text
