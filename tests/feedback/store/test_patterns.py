import json
import random

import pytest
from django.core.exceptions import ValidationError

from feedback.models import PatternKey, Version
from feedback.schemas import template_spec
from feedback.schemas.patterns import Asked, Pattern, fill
from feedback.store.slots import extract_slots
from feedback.store.starters import STARTERS
from search.inference.chat.server import Server
from tests.search.inference.chat.scripted import ScriptedServer


@pytest.mark.parametrize(
    ("pattern", "question", "slots"),
    [
        (
            "compare {a} and {b} on price",
            "Please COMPARE the Basic plan and C++ on prices!",
            {"a": "Basic plan", "b": "C++"},
        ),
        ("compare {a} and {b} on price", "compare A and B on price", {"a": "A", "b": "B"}),
        ("compare {a} and {b} on price", "compare cats and dogs on size", None),
        (
            "who is the {a} of {B}",
            "Who was the author of Lord of the Flies (novel) X?",
            {"a": "author", "B": "Lord of the Flies (novel) X"},
        ),
        ("who is the {a} of {B}", "Who is the author of this Book?", None),
        ("比较{a}和{b}的价格", "请比较基础版与团队版的价格？", {"a": "基础版", "b": "团队版"}),
    ],
)
def test_slots_are_filled(pattern, question, slots):
    assert Pattern.parse(pattern).filled(Asked(question)) == slots


def test_slots_are_proposed_with_and_without_a_model():
    assert extract_slots("Compare Basic and Team on price", ["Basic price", "Team price"]) == (
        "Compare {A} and {B} on price",
        ["{A} price", "{B} price"],
    )
    assert extract_slots("比较基础版和团队版的价格", ["基础版 价格", "团队版 价格"]) == (
        "比较{a}和{b}的价格",
        ["{a} 价格", "{b} 价格"],
    )
    with ScriptedServer('{"slots": ["cats", "dogs", "price", "not there"]}', "no") as scripted:
        given = "compare cats and dogs on price", ["cats price", "dogs price"], Server("test-model", scripted.url)
        assert extract_slots(*given)[0] == "compare {a} and {b} on {c}"
        assert extract_slots(*given)[0] == "compare {a} and {b} on price"


def test_a_proposed_pattern_fits_its_own_question_and_gives_back_its_searches():
    chance = random.Random(0)
    vocabulary = "the of who and Oslo Rio Grande 2019 price led born cheap 价格 杭州 {x} #1".split()
    for _ in range(300):
        asked = chance.sample(vocabulary, chance.randint(3, 9))
        question, texts = " ".join(["what", "is", *asked]), [" ".join(chance.sample(asked, 2)) for _ in range(2)]
        pattern, searches = extract_slots(question, texts)
        slots = Pattern.parse(pattern).filled(Asked(question))
        assert slots is not None, (question, pattern)
        assert all("{" not in fill(each, dict.fromkeys(slots, "")) for each in searches)
    assert fill("{a} {b}", {"a": "{b}", "b": "x"}) == "{b} x"


def test_files_round_trip_and_bad_ones_name_their_fault():
    for each in STARTERS.values():
        for encoding in ("utf-8-sig", "utf-16"):
            assert template_spec.read(json.dumps(each.as_json(), ensure_ascii=False).encode(encoding)) == each
    sound = STARTERS["comparison"].as_json()
    for change, cause in (
        ({"format": 2}, "later version"),
        ({"patterns": ["{a} {b}"]}, "words of its own"),
        ({"patterns": ["on {a.__class__}"]}, "in braces"),
        ({"steps": [{"op": "add_subquery", "text": "{zzz}"}]}, "{zzz}"),
        ({"steps": [{"op": "rewrite_sentence", "sentence": "s1", "text": "x"}]}, "op is one of"),
        ({"steps": [{"op": "pin", "passage": 3}]}, "source and a quote"),
        ({"steps": [{"op": "cut", "position": -1}]}, "position"),
        ({"code": "print()"}, "no such field"),
    ):
        with pytest.raises(ValidationError) as refusal:
            template_spec.checked(sound | change)
        assert cause in refusal.value.messages[0]
    for data in (b"[" * 100_000, b"x" * 200_001, b"", bytes(range(256))):
        with pytest.raises(ValidationError):
            template_spec.read(data)


def test_beside_a_name_a_slot_takes_no_further_step():
    pattern = Pattern.parse("who is the {a} of the {b} of {C}")
    assert pattern.filled(Asked("Who is the deputy of the team lead of Heron?"))["b"] == "team lead"
    assert pattern.filled(Asked("Who is the deputy of the person who led the launch of Heron?")) is None
    assert pattern.filled(Asked("Who is the editor of the rival Journal of Herons?")) is None


def test_no_word_of_a_slot_stays_behind_in_the_searches():
    _, texts = extract_slots("Who is the deputy of Blue Heron's lead?", ["lead of Blue Herons", "#1 deputy"])
    assert texts == ["lead of {B}", "#1 {a}"]
    pattern, _ = extract_slots(
        "What is the main port of the state where Acme is?", ["Acme state", "main port of the state #1"]
    )
    assert "state" in pattern


@pytest.mark.parametrize(
    ("question", "subject", "searches"),
    [
        ("tell me the basics of {a}", "advanced sick leave", ["Who is eligible for {a}", "How do I request {a}"]),
        ("去{a}出差要注意什么？", "北京", ["{a}住宿标准", "{a}餐补", "{a}行政联系人"]),
    ],
)
def test_the_subject_that_every_search_repeats_becomes_a_slot(question, subject, searches):
    pattern, texts = extract_slots(question.format(a=subject), [text.format(a=subject) for text in searches])
    assert (pattern.replace("{A}", "{a}"), [text.replace("{A}", "{a}") for text in texts]) == (question, searches)


def test_a_slots_letter_does_not_make_a_pattern_english():
    assert PatternKey.of(Version(), "{A}有{B}吗？").chinese
