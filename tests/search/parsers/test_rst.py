import datetime

import pytest

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import read, texts

GUIDE = """\
.. _top:

=========
Telescope
=========

:Date: 2024-03-05
:orphan:

Care
----

Keep it
dry.

#. Open
#. Wipe

   a. Gently

Run::

   wipe  --all
"""


def test_a_guide():
    parsed = parse("a.rst", GUIDE.encode())
    assert (parsed.title, parsed.date) == ("Telescope", datetime.date(2024, 3, 5))
    assert [(block.kind, block.text, block.level) for block in parsed.blocks] == [
        ("heading", "Telescope", 1),
        ("text", "Date: 2024-03-05", 0),
        ("heading", "Care", 2),
        ("text", "Keep it dry.", 0),
        ("item", "1. Open", 0),
        ("item", "2. Wipe", 0),
        ("item", "a. Gently", 0),
        ("text", "Run:", 0),
        ("code", "wipe  --all", 0),
    ]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"10\ :sup:`6` cells in H\ :sub:`2`\ O", "10⁶ cells in H₂O"),
        (":strike:`30` 60 days", "60 days"),
        ("See :ref:`the guide <top>` and :py:func:`~a.b.clean`.", "See the guide and clean."),
        ("`The site <https://example.org>`_ has :pep:`8`.", "The site has PEP 8."),
        ("Copy ``<source>`` to <target>, 2 * 3 times.", "Copy <source> to <target>, 2 * 3 times."),
        ("It takes 40 [#]_.", "It takes 40."),
        (".. |name| replace:: **Sky**\n\n|name| |release|", "Sky |release|"),
        (".. |logo| image:: logo.png\n   :width: 20\n\n|logo| Sky", "Sky"),
        (".. |built| date::\n\nBuilt |built|", "Built |built|"),
        (".. |br| raw:: html\n\n   <br>\n\nOne |br| two", "One\ntwo"),
        (".. |a| replace:: x |a|\n\n|a|", "x |a|"),
    ],
)
def test_inline_markup_reads_as_it_is_shown(source, shown):
    assert texts("a.rst", source) == [shown]


@pytest.mark.parametrize(
    ("source", "blocks"),
    [
        (".. note:: Keep it\n   dry.\n\n   Always.", [("text", "Note: Keep it dry."), ("text", "Always.")]),
        (".. admonition:: Heat (summer)\n\n   Shade it.", [("text", "Heat (summer)"), ("text", "Shade it.")]),
        (".. versionadded:: 2.1", [("text", "Added in version 2.1")]),
        (".. code-block:: c\n   :linenos:\n\n   a  = *b;", [("code", "a  = *b;")]),
        (".. function:: clean(*args)\n\n   Wipes.", [("code", "clean(*args)"), ("text", "Wipes.")]),
        (".. figure:: a.png\n   :alt: x\n\n   The mirror.", [("text", "The mirror.")]),
        (".. our-own-tab:: Linux\n\n   Use apt.", [("text", "Linux"), ("text", "Use apt.")]),
    ],
)
def test_directives_read_as_their_wording(source, blocks):
    assert read("a.rst", source) == blocks


@pytest.mark.parametrize(
    "table",
    [
        "==== =====\nPart Price\n==== =====\nLens 12\n==== =====",
        "+------+-------+\n| Part | Price |\n+======+=======+\n| Lens | 12    |\n+------+-------+",
        ".. list-table::\n   :header-rows: 1\n\n   * - Part\n     - Price\n   * - Lens\n     - 12",
        '.. csv-table::\n   :header: "Part", "Price"\n\n   Lens, 12',
    ],
)
def test_tables_label_their_values(table):
    assert read("a.rst", table) == [("row", "Part: Lens; Price: 12")]


def test_a_malformed_table_stays_as_it_is_written():
    table = "==== =====\nPart Price\n==== =====\nMirror 40\n==== ====="
    assert read("a.rst", table) == [("code", table)]


@pytest.mark.parametrize(
    "hidden", [".. Secret\n   too", ".. todo:: Secret", ".. raw:: html\n\n   <p hidden>Secret</p>"]
)
def test_what_is_hidden_stays_out(hidden):
    assert texts("a.rst", f"Shown\n\n{hidden}") == ["Shown"]


@pytest.mark.parametrize(
    "directive",
    [".. include:: {}", ".. literalinclude:: {}", ".. raw:: html\n   :file: {}", ".. csv-table::\n   :file: {}"],
)
def test_an_included_file_is_listed_and_not_opened(directive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.txt").write_text("Secret")
    parsed = parse("a.rst", f"Shown\n\n{directive.format('other.txt')}".encode())
    assert [block.text for block in parsed.blocks] == ["Shown"]
    assert [message.values for message in parsed.unread] == [{"names": "other.txt"}]


def test_substitutions_that_multiply_are_refused():
    definitions = "".join(f".. |s{n}| replace:: {f'|s{n + 1}| ' * 10}\n" for n in range(12))
    with pytest.raises(Problem, match="characters of text"):
        parse("a.rst", f"{definitions}\n|s0|".encode())


def test_a_very_long_paragraph_keeps_its_words():
    paragraph = " ".join(f"https://example.org/{n}" for n in range(3000))
    assert texts("a.rst", paragraph) == [paragraph]


def test_deep_nesting_is_refused():
    with pytest.raises(Problem, match="200 levels"):
        parse("a.rst", b"* " * 1000 + b"Deep")
