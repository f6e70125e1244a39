"""What styles hide, strike out and raise, in every format that carries HTML."""

from email.message import EmailMessage

import pytest

from tests.search.parsers.builders import make_epub, texts


def in_mail(html):
    message = EmailMessage()
    message["Subject"], message["From"] = "Fares", "ann@example.org"
    message.set_content(html, "html")
    return texts("a.eml", message.as_bytes())[2:]


@pytest.fixture(params=["page", "book", "mail"])
def shown(request):
    return {
        "page": lambda html: texts("a.html", html),
        "book": lambda html: texts("a.epub", make_epub(html)),
        "mail": in_mail,
    }[request.param]


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>Secret</p>",
        "<!-- Secret --><template>Secret</template>",
        '<div style="DISPLAY : None !important"><p>Secret</p></div>',
        '<p style="visibility:hidden">Secret</p>',
        '<p style="font-size:0px">Secret</p>',
        '<p style="opacity:0">Secret</p>',
        '<p style="max-height:0;overflow:hidden">Secret</p>',
        '<p style="position:absolute;left:-9999px">Secret</p>',
        '<style>.a, .b {display:none}</style><p class="c b">Secret</p>',
        '<style><!-- #a {display:none} --></style><p id="a">Secret</p>',
        '<style>@media screen {.a {display:none}}</style><p class="a">Secret</p>',
        '<style>.a {display:none !important}</style><p class="a" style="display:block">Secret</p>',
    ],
)
def test_hidden_text_stays_out(shown, hidden):
    assert shown(f"{hidden}<p>Shown</p>") == ["Shown"]


@pytest.mark.parametrize(
    "html",
    [
        '<style>@media print {.a {display:none}}</style><p class="a">Shown</p>',
        '<style>.a {display:none} @media (min-width:600px) {.a {display:block}}</style><p class="a">Shown</p>',
        '<style>.a {display:none} .b {display:block}</style><p class="a b">Shown</p>',
        '<div style="font-size:0"><p style="font-size:14px">Shown</p></div>',
        '<div role="tabpanel" hidden>Shown</div>',
        '<p style="opacity:0.5">Shown</p>',
    ],
)
def test_text_that_a_reader_gets_to_see_stays(shown, html):
    assert shown(html) == ["Shown"]


def test_hidden_rows_and_columns_shift_no_label(shown):
    table = """<table><tr><th>Item<th hidden>Cost<th>Price<tr><td>Tea<td hidden>1<td>3
    <tr style="display:none"><td>Secret<td>2<td>4<tr><td>Cake<td hidden>2<td>5</table>"""
    assert shown(table) == ["Item: Tea; Price: 3", "Item: Cake; Price: 5"]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<del>30</del>60", "60"),
        ('<span style="text-decoration:line-through">30</span>60', "60"),
        ('10<span style="vertical-align:super">6</span>', "10⁶"),
        ('<style>.up {vertical-align:super}</style>10<span class="up">6</span>', "10⁶"),
        ("<sup>3</sup>/<sub>4</sub>", "³/₄"),
        ('<span style="display:block">30</span><span style="display:block">60</span>', "30 60"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup></math>", "10⁶"),
        ('40<sup><a href="#n1">2</a></sup> kg', "40 kg"),
    ],
)
def test_no_figure_changes(shown, html, text):
    assert shown(f"<p>{html}</p>") == [text]
