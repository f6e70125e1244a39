import pytest

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import read, texts, zipped
from tests.search.parsers.office_builders import unread

NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{"drawing" if prefix == "draw" else prefix}:1.0"'
    for prefix in "office text table draw style presentation chart form svg xlink".split()
)
LOOKS = {
    "up": 'style:text-position="super 58%"',
    "down": 'style:text-position="-33% 58%"',
    "nudged": 'style:text-position="5% 100%"',
    "struck": 'style:text-line-through-style="solid"',
    "hidden": 'text:display="none"',
}
STYLES = "".join(
    f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
    for name, look in LOOKS.items()
) + (
    '<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1" '
    'style:num-suffix="."/><text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/>'
    "</text:list-style>"
)


def content(body, kind="text"):
    return (
        f"<office:document-content {NAMESPACES}><office:automatic-styles>{STYLES}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )


def document(body, kind="text", shared="", parts=()):
    styles = f"<office:document-styles {NAMESPACES}>{shared}</office:document-styles>"
    return zipped({"content.xml": content(body, kind), "styles.xml": styles, **dict(parts)})


def p(text):
    return f"<text:p>{text}</text:p>"


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def items(*entries, attributes=""):
    listed = "".join(f"<text:list-item>{entry}</text:list-item>" for entry in entries)
    return f'<text:list text:style-name="L" {attributes}>{listed}</text:list>'


def row(*cells, attributes=""):
    filled = (cell if cell.startswith("<") else f"<table:table-cell>{p(cell)}</table:table-cell>" for cell in cells)
    return f"<table:table-row {attributes}>{''.join(filled)}</table:table-row>"


def table(header, *rows):
    return f"<table:table><table:table-header-rows>{header}</table:table-header-rows>{''.join(rows)}</table:table>"


def frame(inside, attributes=""):
    return f"<draw:frame {attributes}>{inside}</draw:frame>"


def box(text, attributes=""):
    return frame(f"<draw:text-box>{p(text)}</draw:text-box>", attributes)


OBJECT = frame('<draw:object xlink:href="./Object%201"/>')


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        (f"10{span('up', '6')} of CO{span('down', '2')}", "10⁶ of CO₂"),
        (f"10{span('nudged', '6')}", "106"),
        (f"{span('struck', '30')}60{span('hidden', ' or so')} days", "60 days"),
        ("1<text:s/>2<text:tab/>3<text:line-break/>4\n5<!-- six -->", "1 2 3\n4 5"),
        ("<text:ruby><text:ruby-base>茶</text:ruby-base><text:ruby-text>chá</text:ruby-text></text:ruby>", "茶"),
        ('Tea<text:hidden-text text:is-hidden="true"> at cost</text:hidden-text>', "Tea"),
    ],
)
def test_a_line_reads_as_the_page_shows_it(line, shown):
    assert texts("a.odt", document(p(line))) == [shown]


def test_hidden_sections_and_deleted_text_stay_out():
    changes = (
        '<text:tracked-changes><text:changed-region text:id="c"><text:deletion>'
        f"{p('Kept apart.')}</text:deletion></text:changed-region></text:tracked-changes>"
    )
    line = p('Pay in <text:change-start text:change-id="c"/>ten<text:change-end text:change-id="c"/>thirty days.')
    hidden = f'<text:section text:display="none">{p("Secret.")}</text:section>'
    assert texts("a.odt", document(f"{changes}{hidden}<text:section>{line}</text:section>")) == ["Pay in thirty days."]


@pytest.mark.parametrize(
    ("attributes", "label"), [("", "1."), ('text:continue-numbering="true"', "3."), ('text:continue-list="a"', "3.")]
)
def test_a_list_starts_again_unless_it_continues_another(attributes, label):
    body = items(p("One") + items(p("Inner")), p("Two"), attributes='xml:id="a"') + items(p("x"), attributes=attributes)
    assert texts("a.odt", document(body)) == ["1. One", "1.a Inner", "2. Two", f"{label} x"]


def test_headings_take_the_outlines_numbers():
    level = '<text:outline-level-style text:level="{0}" text:display-levels="{0}" style:num-format="1"/>'.format
    shared = f"<office:styles><text:outline-style>{level(1)}{level(2)}</text:outline-style></office:styles>"
    body = "".join(f'<text:h text:outline-level="{depth}">x</text:h>' for depth in (1, 2, 1))
    assert read("a.odt", document(body, shared=shared)) == [("heading", f"{n} x") for n in ("1", "1.1", "2")]


def test_repeated_cells_are_spelled_out_and_collapsed_rows_stay_out():
    twice = f'<table:table-cell table:number-columns-repeated="2">{p("5")}</table:table-cell>'
    hidden = row("Lima", "1", "2", attributes='table:visibility="collapse"')
    data = document(table(row("City", "Staff", "Desks"), row("Oslo", twice), hidden))
    assert texts("a.odt", data) == ["City: Oslo; Staff: 5; Desks: 5"]


def test_a_formula_is_read_in_its_sentence():
    formula = '<math xmlns="http://www.w3.org/1998/Math/MathML"><mfrac><mn>3</mn><mn>4</mn></mfrac></math>'
    data = document(p(f"Add 2{OBJECT} cups."), parts={"Object 1/content.xml": formula})
    assert texts("a.odt", data) == ["Add 2 3/4 cups."]


def test_a_chart_is_read_as_its_title_and_values():
    value = '<table:table-cell office:value="12.5"/>'
    chart = (
        f"<chart:chart><chart:title>{p('Sales')}</chart:title>{table(row('', 'Tea'), row('Oslo', value))}</chart:chart>"
    )
    data = document(p(OBJECT), parts={"Object 1/content.xml": content(chart, "chart")})
    assert texts("a.odt", data) == ["Sales", "Oslo; Tea: 12.5"]


@pytest.mark.parametrize(
    ("inside", "kind"),
    [
        (frame("<draw:object-ole/>"), "Embedded objects"),
        (frame('<draw:image xlink:href="https://example.com/a.png"/>'), "Linked pictures"),
        (frame('<draw:image xlink:href="a.svm"/>'), "Pictures"),
        (f"<office:annotation>{p('Too dear.')}</office:annotation>", "Reviewers' comments"),
    ],
)
def test_what_is_not_read_is_listed(inside, kind):
    data = document(p(f"Intro.{inside}"), parts={"a.svm": "VCLMTF"})
    (message,) = unread("a.odt", data)
    assert texts("a.odt", data) == ["Intro."]
    assert message.startswith(kind) and message.endswith(": 1.")


def test_a_masters_text_is_read_once_and_its_prompts_never():
    master = box("Ferry Lines") + box("Click to add a title", 'presentation:class="title"')
    shared = (
        f'<office:master-styles><style:master-page style:name="M">{master}</style:master-page></office:master-styles>'
    )
    secret = box("Secret", 'draw:display="none"')
    pages = "".join(f'<draw:page draw:master-page-name="M">{box(text)}{secret}</draw:page>' for text in ("One", "Two"))
    assert texts("a.odp", document(pages, "presentation", shared)) == ["One", "Ferry Lines", "Two"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (document(p("x"), parts={"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "encrypted"),
        (document("", "spreadsheet"), r"really a \.ods"),
        (document("<text:p>"), "damaged"),
        (document(p("<text:span>" * 300 + "x" + "</text:span>" * 300)), "nested deeper"),
        (document(table(row("a"), row("b", attributes='table:number-rows-repeated="99999999"'))), "too many elements"),
    ],
    ids=["encrypted", "spreadsheet", "unclosed", "spans", "repeats"],
)
def test_a_file_that_cannot_be_read_says_why(data, cause):
    with pytest.raises(Problem, match=cause):
        parse("a.odt", data)
