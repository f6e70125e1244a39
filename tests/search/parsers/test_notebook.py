import json

import pytest

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import read, texts


def notebook(*cells):
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}).encode()


def code(source, *outputs, tags=()):
    return {"cell_type": "code", "metadata": {"tags": tags}, "source": source, "outputs": outputs}


def test_prose_and_code():
    data = notebook({"cell_type": "markdown", "source": ["# Sales\n", "Up **4%**."]}, code(["if a:\n", "    b()"]))
    assert parse("a.ipynb", data).title == "Sales"
    assert read("a.ipynb", data) == [("heading", "Sales"), ("text", "Up 4%."), ("code", "if a:\n    b()")]


@pytest.mark.parametrize(
    ("output", "block"),
    [
        ({"text": ["\x1b[31m10%\r100%\x1b[0m\r\n"]}, ("code", "100%")),
        ({"data": {"text/plain": "42"}}, ("code", "42")),
        ({"data": {"text/markdown": "*42*", "text/plain": "<Markdown>"}}, ("text", "42")),
        ({"ename": "KeyError", "evalue": "'a'", "traceback": ["…"]}, ("code", "KeyError: 'a'")),
        (
            {"data": {"text/html": "<table><tr><th>City<th>Staff<tr><td>Oslo<td>55</table>", "text/plain": "…"}},
            ("row", "City: Oslo; Staff: 55"),
        ),
    ],
)
def test_an_output_is_read_once_as_it_is_shown(output, block):
    assert read("a.ipynb", notebook(code("", output))) == [block]


def test_pictures_are_counted():
    parsed = parse("a.ipynb", notebook(code("plot()", {"data": {"image/png": "AAAA", "text/plain": "<Figure>"}})))
    assert [block.text for block in parsed.blocks] == ["plot()"]
    assert [message.values for message in parsed.unread] == [{"count": 1}]


@pytest.mark.parametrize(("tag", "kept"), [("remove-cell", []), ("remove_input", ["out"]), ("remove-output", ["in"])])
def test_what_a_tag_removes_stays_out(tag, kept):
    assert texts("a.ipynb", notebook(code("first"), code("in", {"text": "out"}, tags=[tag]))) == ["first", *kept]


def test_version_3():
    cells = [
        {"cell_type": "heading", "level": 1, "source": ["Sales"]},
        {"cell_type": "code", "input": ["6 * 7"], "outputs": [{"text": ["42"]}]},
    ]
    assert texts("a.ipynb", json.dumps({"worksheets": [{"cells": cells}]})) == ["Sales", "6 * 7", "42"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (notebook(code("a"))[:-3], "truncated"),
        (b'{"cells": [\n<<<<<<< HEAD\n]}', "not valid JSON at line 2"),
        (b'{"name": "a"}', "not really a .ipynb file"),
        (notebook(), "no text"),
        (b"[" * 100_000, "200 levels"),
    ],
    ids=["cut", "merge conflict", "other JSON", "empty", "deep"],
)
def test_a_bad_file_is_explained(data, message):
    with pytest.raises(Problem, match=message):
        parse("a.ipynb", data)
