import datetime

import pytest

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import read, texts

GUIDE = """\
= Ferry guide
Ann Lee
v1.0, 2024-03-05
:ship: Skylark

== Fares

The {ship} sails
daily.

NOTE: Book early.

[source,c]
----
// kept
a  = {ship};
----

Peak:: July

[quote, Ann Lee]
____
Mind the gap.
____
"""


def test_a_guide():
    parsed = parse("a.adoc", GUIDE.encode())
    assert (parsed.title, parsed.date) == ("Ferry guide", datetime.date(2024, 3, 5))
    assert read("a.adoc", GUIDE)[2:] == [
        ("heading", "Fares"),
        ("text", "The Skylark sails daily."),
        ("text", "Note: Book early."),
        ("code", "// kept\na  = {ship};"),
        ("text", "Peak: July"),
        ("text", "Mind the gap."),
        ("text", "— Ann Lee"),
    ]


def test_underlined_headings():
    blocks = parse("a.adoc", b"Ferry\n=====\n\nFares\n-----\n\nCheap.").blocks
    assert [(block.text, block.level) for block in blocks] == [("Ferry", 1), ("Fares", 2), ("Cheap.", 0)]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("10^6^ cells in H~2~O", "10⁶ cells in H₂O"),
        ("[.line-through]#30# 60 days", "60 days"),
        ("*Bold*, _slanted_ and `<source>`", "Bold, slanted and <source>"),
        ("See https://example.org[the site] and <<fares,Fares>>.", "See the site and Fares."),
        ("It costs 40.footnote:[With tax.]", "It costs 40. (With tax.)"),
    ],
)
def test_inline_markup_reads_as_it_is_shown(source, shown):
    assert texts("a.adoc", source) == [shown]


@pytest.mark.parametrize(
    "text",
    ["2*3*4 and 2^10^3", "5~10 or 20~30 kg", "C++ and C++", "a_b_c in std::vector", ".5 mg", "<script> {name} & co"],
)
def test_what_only_looks_like_markup_stays(text):
    assert texts("a.adoc", text) == [text]


@pytest.mark.parametrize(
    ("source", "items"),
    [
        (". One\n.. Sub\n. Two", ["1. One", "a. Sub", "2. Two"]),
        ("[start=4]\n. Four\n. Five", ["4. Four", "5. Five"]),
        ("[upperroman]\n. One\n. Two", ["I. One", "II. Two"]),
        ("a. One\nb. Two", ["a. One", "b. Two"]),
        (". One\n+\nMore\n. Two", ["1. One", "More", "2. Two"]),
        (". One\n\nBreak\n\n. Anew", ["1. One", "Break", "1. Anew"]),
    ],
)
def test_lists_keep_their_numbers(source, items):
    assert texts("a.adoc", source) == items


@pytest.mark.parametrize(
    "table",
    [
        "|===\n|Season |Item |Cost\n\n|Summer |Tea |3\n|Summer |Cake |5\n|===",
        '[cols="3*",options="header"]\n|===\n|Season\n|Item\n|Cost\n.2+|Summer\n|Tea\n|3\n|Cake\n|5\n|===',
        ",===\nSeason,Item,Cost\n\nSummer,Tea,3\nSummer,Cake,5\n,===",
    ],
)
def test_tables_label_their_values(table):
    assert texts("a.adoc", table) == ["Season: Summer; Item: Tea; Cost: 3", "Season: Summer; Item: Cake; Cost: 5"]


@pytest.mark.parametrize(
    "hidden",
    [
        "// Secret",
        "////\nSecret\n////",
        "[comment]\nSecret",
        "ifdef::internal[]\nSecret\nendif::[]",
        ":level: 1\nifeval::[{level} > 2]\nSecret\nendif::[]",
        "++++\n<p hidden>Secret</p>\n++++",
    ],
)
def test_what_is_hidden_stays_out(hidden):
    assert texts("a.adoc", f"{hidden}\n\nShown") == ["Shown"]


def test_an_included_file_is_listed():
    parsed = parse("a.adoc", b":dir: parts\n\nShown\n\ninclude::{dir}/a.adoc[]")
    assert [message.values for message in parsed.unread] == [{"names": "parts/a.adoc"}]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (":a: ha\n" + ":a: {a}{a}{a}{a}\n" * 40 + "{a}", "characters of text"),
        ("".join("=" * (4 + n) + "\n\n" for n in range(300)), "nested deeper"),
        ("|===\n" + "99.999+|x\n" * 100 + "|===", "too many elements"),
    ],
    ids=["attributes", "blocks", "spans"],
)
def test_what_multiplies_is_refused(source, message):
    with pytest.raises(Problem, match=message):
        parse("a.adoc", source.encode())
