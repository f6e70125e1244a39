from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.pipeline.answer.llm.splitter import Splitter


def split(chunks):
    splitter = Splitter()
    return [piece for chunk in chunks for piece in splitter.feed(chunk)] + list(splitter.close())


@pytest.mark.parametrize(
    ("mark", "numbers"),
    [
        ("[1]", (1,)),
        ("[1, 2]", (1, 2)),
        ("[1][2]", (1, 2)),
        ("[1], [2]", (1, 2)),
        ("[1-3]", (1, 2, 3)),
        ("【1】", (1,)),
        ("【1，3】", (1, 3)),
        ("【2†source】", (2,)),
        ("[Source 2]", (2,)),
        ("(Source [2])", (2,)),
        ("(source 2)", (2,)),
        ("[^2]", (2,)),
        ("[[2]]", (2,)),
        (r"\[2\]", (2,)),
        ("[2](#source-7)", (2,)),
    ],
)
@pytest.mark.parametrize("form", ["It rains {}. ", "It rains{}. ", "It rains.{} ", "It rains. {} ", "{} It rains. "])
def test_marks_come_out_wherever_they_stand(mark, numbers, form):
    reply = form.format(mark) + "Then the sun shines all day."
    for chunks in ([reply], reply):
        found = [(piece.text, piece.numbers) for piece in split(chunks)]
        assert found == [("It rains.", numbers), ("Then the sun shines all day.", ())]


ENDINGS = [
    *("Visitors park in lot C", "It is sold in the U.S", "We open at 9 a.m", "Ask John Smith Jr", "It is on Main St"),
    *("3", "Floors: 3", "No", "It costs $4.50", "Pears, plums, etc", "It is closed (Dec", "访客停在C", "楼层：3"),
]
FOLLOWERS = ["Parking is free for everyone", "5 people may come in a car", "iPhones are not allowed", "停车完全免费"]


@pytest.mark.parametrize("form", ["{} [1]. ", "{}[1].", "{}【1】. ", "{} [1]!", "{}.[1] ", "{}. [1] ", "**{} [1].** "])
def test_a_stop_beside_a_mark_ends_its_sentence(form):
    for ending, follower in product(ENDINGS, FOLLOWERS):
        if (ending == "3" and "}." in form) or (form[-1] != " " and follower[0] in "5i"):
            continue  # a list's number, and what may be a decimal or a file's name
        reply = f"{form.format(ending)}{follower} [2]."
        for size in (1, 2, 5, len(reply)):
            pieces = split(reply[at : at + size] for at in range(0, len(reply), size))
            assert [piece.numbers for piece in pieces] == [(1,), (2,)], reply
            assert pieces[1].text == f"{follower}."


@pytest.mark.parametrize(
    "reply",
    [
        "Smith et al. [1] found that it rains.",
        "It is sold in the U.S. [1], Canada and Peru.",
        "1. [1] It rains.",
        "See Fig. [1] For the rain.",
        "| lot C [1]. Free | 2 |",
    ],
)
def test_a_sentence_may_go_on_after_a_mark(reply):
    assert len(split(reply)) == len(split([reply])) == 1


def test_chinese_sentences_have_no_gap():
    found = [(piece.gap, piece.text, piece.numbers) for piece in split("今天下雨【1】。明天晴。[2]后天阴。")]
    assert found == [("", "今天下雨。", (1,)), ("", "明天晴。", (2,)), ("", "后天阴。", ())]


def test_a_mark_that_opens_a_line_belongs_to_that_line():
    found = split("It rains.\n[1]\n\n[2] The sun shines all day.")
    assert [(piece.gap, piece.numbers) for piece in found] == [("", (1,)), ("\n\n", (2,))]


@pytest.mark.parametrize(
    "reply",
    [
        "Use `arr[0]` and `x[1]`. Then ``a`[2]. B`` works.",
        "Write arr[0], sys.argv[1] or x[1] for values in [0, 1]. It dates from [2019].",
        "Steps:\n\n1. Open it.\n   - Gently. Slowly.\n2. Close it.\n\n**Done.** See [the guide](/guide).",
        "Run:\n\n```python\nx[1] = y [2]. Z\n\nprint(arr[0])\n```\n\nThat is all.",
        "1. Run:\n   ~~~\n   a [1]\n   ~~~\n2. Stop.",
        "| a. B | c |\n|---|---|\n| 1 | 2 |",
        "A stray ` stays. So does [this.",
    ],
)
def test_markdown_and_code_survive(reply):
    for chunks in ([reply], reply):
        pieces = split(chunks)
        assert "".join(piece.gap + piece.text for piece in pieces) == reply
        assert not any(piece.numbers for piece in pieces)


def test_a_code_block_is_one_sentence_and_is_closed():
    first, second = split("```sh\nls. Then\n\nls [2]\n``` [1]\n\n```\npwd")
    assert (first.text, first.numbers) == ("```sh\nls. Then\n\nls [2]\n```", (1,))
    assert (second.text, second.ended) == ("```\npwd\n```", False)


def test_a_phrase_that_only_introduced_a_mark_goes_with_it():
    assert [piece.text for piece in split("According to [1], it rains.\n根据[2]，下雨。")] == ["It rains.", "下雨。"]


FRAGMENTS = [
    *("It rains", "The sun shines all day", "Dr", "e.g", "x", "3", "今天下雨", "。", ".", ". ", "! ", ", ", " ", "\n"),
    *("\n\n", "- ", "1. ", "**", "[1]", " [2, 3]", "【1】", "[", "]", "(", ")", "`", "`a[1]`", "```\n", "|"),
    *("lot C", "[1].", ".[1] "),
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), min_size=8, max_size=40).map("".join), st.integers(1, 9))
def test_chunking_makes_no_difference(reply, size):
    assert split(reply[at : at + size] for at in range(0, len(reply), size)) == split([reply])
