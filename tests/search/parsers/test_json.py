import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import read, texts

WORDS = st.text("abcxyz", min_size=1, max_size=8)
VALUES = st.recursive(
    WORDS | st.integers(),
    lambda inner: st.lists(inner, min_size=1) | st.dictionaries(WORDS, inner, min_size=1),
    max_leaves=12,
)


def test_values_are_labelled_by_their_paths_and_keep_their_spelling():
    source = '{"rose": {"version": 1.10, "cells": 1e6, "on": true, "note": null, "days": [1, 3], "#": 7}}'
    assert read("a.json", source) == [
        ("row", "rose.version: 1.10"),
        ("row", "rose.cells: 1e6"),
        ("row", "rose.on: true"),
        ("row", "rose.note: null"),
        ("row", "rose.days: 1, 3"),
        ("row", "rose.#: 7"),
    ]


def test_a_record_is_a_row_and_what_is_in_it_carries_its_name():
    beds = [{"name": "North", "size": {"m2": 4}, "plants": [{"kind": "Rose"}]}, {"name": "South"}]
    assert texts("a.json", json.dumps({"beds": beds})) == [
        "beds; name: North; size.m2: 4",
        "beds[North].plants; kind: Rose",
        "beds; name: South",
    ]


def test_values_with_commas_stay_apart():
    assert texts("a.json", '{"prices": ["1,200", "300"]}') == ["prices: 1,200 | 300"]


def test_a_long_value_is_prose():
    assert read("a.json", json.dumps({"note": "Water it. " * 40}))[0][0] == "text"


@pytest.mark.parametrize("source", ['{"title": "Garden"}', '{"info": {"title": "Garden"}}'])
def test_the_title(source):
    assert parse("a.json", source.encode()).title == "Garden"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_comments_and_trailing_commas(encoding):
    source = '{\r\n// Where\r\n"café": "http://a/*b*/", /* and */ "days": [1,],\r\n}'
    assert texts("a.json", source.encode(encoding)) == ["café: http://a/*b*/", "days: 1"]


def test_several_values_in_a_row():
    assert texts("a.json", '{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n') == ["a: 1; b: 2", "a: 3; b: 4"]


@given(VALUES)
def test_no_key_or_value_is_lost(value):
    text = " ".join(texts("a.json", json.dumps(value)))
    assert all(word in text for word in json.dumps(value).translate(dict.fromkeys(b'"[]{},:', " ")).split())


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('{"a": 1,\n/* x\n*/ "b" 2}', "not valid JSON at line 3"),
        ('{"a": [1, 2', "truncated"),
        ('{"a": "b', "truncated"),
        ("{}", "no text"),
        ("[" * 300 + "1" + "]" * 300, "200 levels"),
        ('{"a":' * 100_000, "200 levels"),
        ("[" + "1," * 2_000_001 + "1]", "too many elements"),
        (json.dumps({"k" * 100_000: dict.fromkeys(range(200), 1)}), "characters of text"),
    ],
    ids=["syntax", "cut", "cut string", "empty", "deep", "very deep", "many", "long path"],
)
def test_a_bad_file_is_explained(source, message):
    with pytest.raises(Problem, match=message):
        parse("a.json", source.encode())
