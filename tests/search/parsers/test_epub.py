import datetime

import pytest

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import make_epub, texts


def test_chapters_follow_the_spine_and_verse_keeps_its_lines():
    parsed = parse("a.epub", make_epub("<h2>One</h2><p>The sea,<br/>\n the sea</p>", "<h2>Two</h2>"))
    assert [block.text for block in parsed.blocks] == ["One", "The sea,\nthe sea", "Two"]
    assert (parsed.title, parsed.date) == ("Sea Stories", datetime.date(2019, 5, 4))


def test_copy_protection_is_named():
    lock = {"META-INF/encryption.xml": '<encryption><CipherReference URI="book/part%200.xhtml"/></encryption>'}
    with pytest.raises(Problem, match="encrypted"):
        parse("a.epub", make_epub("x", extra=lock))


@pytest.mark.parametrize(
    "number",
    [
        '<span epub:type="pagebreak" title="17">17</span>',
        '<span epub:type="pagebreak" title="17"/>',
        '<span role="doc-pagebreak">17</span>',
        '<span class="pagenum"><a id="Page_17"/>[Pg 17]</span>',
        '<span class="pageno">xvii</span>',
        '<a id="page17">17</a>',
    ],
)
def test_a_page_number_does_not_join_the_next_figure(number):
    assert texts("a.epub", make_epub(f"<p>It cost {number}450 crowns.</p>")) == ["It cost 450 crowns."]


def test_the_stylesheet_of_a_book_applies():
    chapter = '<link rel="stylesheet" href="a.css"/><p>10<span class="up">6</span></p><p class="off">Secret</p>'
    book = make_epub(chapter, extra={"book/a.css": ".up {vertical-align: super} p.off {display: none}"})
    assert texts("a.epub", book) == ["10⁶"]


@pytest.mark.parametrize("empty", ['<span hidden=""/>', "<del/>", "<sup/>", '<a epub:type="noteref" href="#n"/>'])
def test_an_empty_element_does_not_swallow_what_follows(empty):
    assert texts("a.epub", make_epub(f"<p>It cost {empty}450 crowns.</p>")) == ["It cost 450 crowns."]
