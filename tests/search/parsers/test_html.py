import datetime

import pytest

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import read, texts

PAGE = """<html><head><title>Ducks | Bird Site</title>
<meta property="article:published_time" content="2024-02-03T10:00Z">
<script>track()</script></head><body><nav><a href="/">Home</a></nav><div class="cookie-banner">Accept?</div>
<h1>Ducks<a href="#ducks">¶</a></h1><p>Ducks <b>swim</b>
in ponds of 10<sup>3</sup> litres.<sup><a href="#n1">[1]</a></sup></p><p hidden>Unseen</p>
<ol start="2"><li><p>Mallard</p><ul><li>Drake</li></ul></li></ol><pre>a[0]<br>  b</pre>
<table><tr><th>Kind<th>Pond<tr><td rowspan="2">Teal<td>North<tr><td>South</table>
<footer>© Birds</footer></body></html>"""


def test_a_page_without_its_site():
    parsed = parse("a.html", PAGE.encode())
    assert (parsed.title, parsed.date) == ("Ducks", datetime.date(2024, 2, 3))
    assert read("a.html", PAGE) == [
        ("heading", "Ducks"),
        ("text", "Ducks swim in ponds of 10³ litres."),
        ("item", "2. Mallard"),
        ("item", "Drake"),
        ("code", "a[0]\n  b"),
        ("row", "Kind: Teal; Pond: North"),
        ("row", "Kind: Teal; Pond: South"),
    ]


@pytest.mark.parametrize(
    "page",
    [
        "Soup is served.",
        '<div class="has-sidebar menu"><p>Soup is served.</p></div>',
        '<nav><a href="/">Soup is served.</a></nav>',
        "<main></main><form><div>Soup is served.</div></form>",
        "<html><body></body></html><p>Soup is served.</p>",
        "<title>Lunch</title><article>Soup is served.</article>",
        "<table><tr><td><table><tr><td>Soup is served.</td></tr></table></td></tr></table>",
    ],
)
def test_an_unusual_page_keeps_its_body(page):
    assert read("a.html", page) == [("text", "Soup is served.")]


def test_row_headers_name_their_values():
    assert texts("a.html", "<table><tr><th>Class<td>Aves<tr><th>Order<td>Anseriformes</table>") == [
        "Class: Aves",
        "Order: Anseriformes",
    ]


def test_a_declared_encoding_is_read():
    text = "Москва — столица России."
    assert texts("a.html", f'<meta charset="windows-1251"><p>{text}'.encode("cp1251")) == [text]


def test_deep_nesting_is_refused():
    with pytest.raises(Problem, match="200 levels"):
        parse("a.html", b"<div>" * 5000 + b"Deep")


@pytest.mark.parametrize(
    "name", ["menu-item", "menu", "share-price", "related-party", "sidebar-note", "social-security", "ads", "nav-value"]
)
@pytest.mark.parametrize("dish", ["Eel, 9 euros", '<a href="/eel">Eel</a>, <a href="/buy">9 euros</a>'])
def test_a_class_name_alone_drops_no_content(name, dish):
    page = f'<p>{"We are a small cafe. " * 20}</p><h2>Lunch</h2><div class="{name}">{dish}</div>'
    assert texts("a.html", page)[-1] == "Eel, 9 euros"


def test_a_menu_of_links_is_left_out():
    menu = '<ul class="menu"><li class="menu-item"><a href="/">Home</a><li class="menu-item"><a href="/us">Us</a></ul>'
    assert texts("a.html", f"{menu}<p>We are a small cafe.</p>") == ["We are a small cafe."]


@pytest.mark.parametrize(
    ("page", "title"),
    [
        ("<h1>Leave</h1><p>Ask.</p><h1>Pay</h1>", "Leave"),
        ("<title>Untitled</title><h1>Leave</h1>", "Leave"),
        ("<p>Ask first.</p><h2>Days</h2><p>Thirty.</p>", ""),
        ("<h2>Days</h2><p>Thirty.</p><h2>Pay</h2>", ""),
        ("<h1>Introduction</h1><p>Ask.</p><h1>Pay</h1>", ""),
    ],
)
def test_only_a_top_heading_is_a_title(page, title):
    assert parse("a.html", page.encode()).title == title
