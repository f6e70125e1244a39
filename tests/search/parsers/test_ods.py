import pytest

from search.messages import Problem
from search.parsers.formats import parse
from tests.search.parsers.builders import make_xlsx, texts
from tests.search.parsers.workbook_builders import ods_package


def cell(text, attributes=""):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def sheet(*rows, **options):
    return ods_package(f'<table:table table:name="Sheet1">{"".join(rows)}</table:table>', **options)


def test_repeated_cells_are_counted_out_unless_empty():
    rest = '<table:table-cell table:number-columns-repeated="16381"/>'
    data = sheet(
        row(cell("City"), cell("Staff"), cell("Desks"), rest),
        row(cell("Oslo"), cell("5", 'table:number-columns-repeated="2"'), rest),
        row(rest, attributes='table:number-rows-repeated="1048574"'),
    )
    assert texts("a.ods", data) == ["City: Oslo; Staff: 5; Desks: 5"]


def test_a_cell_repeated_over_the_whole_sheet_is_refused():
    filled = row(cell("5", 'table:number-columns-repeated="16384"'), attributes='table:number-rows-repeated="1048576"')
    with pytest.raises(Problem, match="filled cells"):
        parse("a.ods", sheet(filled))


def test_a_date_is_written_year_first():
    date = cell("01/02/24", 'office:value-type="date" office:date-value="2024-02-01"')
    assert texts("a.ods", sheet(row(cell("Opened"), date))) == ["Opened: 2024-02-01"]


def test_a_number_that_only_its_colour_makes_negative_gets_a_sign():
    styles = """<number:number-style style:name="gain"><number:number/></number:number-style>
        <number:number-style style:name="loss"><style:text-properties fo:color="#ff0000"/><number:number/><style:map
        style:condition="value()&gt;=0" style:apply-style-name="gain"/></number:number-style>
        <style:style style:name="result" style:data-style-name="loss"/>"""
    loss = cell("1,200", 'table:style-name="result" office:value-type="float" office:value="-1200"')
    assert texts("a.ods", sheet(row(cell("Result"), loss), styles=styles)) == ["Result: -1,200"]


def test_what_is_not_read_is_listed():
    comment = "<office:annotation><text:p>Check this.</text:p></office:annotation>"
    data = sheet(
        "<table:shapes><draw:frame><draw:object/></draw:frame></table:shapes>",
        row(
            f"<table:table-cell>{comment}<text:p>Cod</text:p></table:table-cell>",
            '<table:table-cell table:formula="of:=1+1"/>',
        ),
        row(cell("Herring"), attributes='table:visibility="filter"'),
    )
    parsed = parse("a.ods", data)
    assert [block.text for block in parsed.blocks] == ["Cod"]
    assert [str(message).split()[0] for message in parsed.unread] == ["Formulas", "Sheets", "Comments", "Charts"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (sheet(extra={"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}), "encrypted"),
        (make_xlsx([["Cod"]]), ".xlsx"),
        (sheet(), "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_failure_names_its_cause(data, cause):
    with pytest.raises(Problem, match=cause):
        parse("a.ods", data)


@pytest.mark.parametrize(("position", "text"), [("super 58%", "10⁶"), ("-33% 58%", "10₆"), ("5% 100%", "106")])
def test_text_that_is_only_nudged_is_no_exponent(position, text):
    style = f'<style:style style:name="T"><style:text-properties style:text-position="{position}"/></style:style>'
    assert texts("a.ods", sheet(row(cell('10<text:span text:style-name="T">6</text:span>')), styles=style)) == [text]
