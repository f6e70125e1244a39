import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.messages import Problem
from search.parsers.csv import read_rows
from tests.search.parsers.builders import texts

CLEAN = 'City,Staff\nZürich,55\n"São Paulo, SP",7\n'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        "City;Staff\r\nZürich;55\r\n;\r\nSão Paulo, SP;7",
        "City\tStaff\nZürich\t55\nSão Paulo, SP\t7\n",
        "sep=|\nCity|Staff\nZürich|55\nSão Paulo, SP|7\n",
        ',City, Staff,\n,Zürich, 55,\n, "São Paulo, SP", 7,\n',
    ],
)
def test_every_dialect_gives_the_same_rows(data):
    assert texts("a.CSV", data) == ["City: Zürich; Staff: 55", "City: São Paulo, SP; Staff: 7"]


def test_decimal_commas_are_not_separators():
    assert texts("a.csv", "Item;Price\nTea;1,5\nJam;2,5\n") == ["Item: Tea; Price: 1,5", "Item: Jam; Price: 2,5"]


def test_group_names_above_the_header():
    assert texts("a.csv", "Day,,Night,\nIn,Out,In,Out\n1,2,3,4") == ["Day In: 1; Day Out: 2; Night In: 3; Night Out: 4"]


def test_an_open_quote_names_its_line():
    with pytest.raises(Problem, match="line 3"):
        texts("a.csv", 'City,Staff\nOslo,55\n"Lima,7\nRome,9\n')


@pytest.mark.parametrize("units", [",kg,", ",[kg],-", "Unit,(kg),"])
def test_a_row_of_units_joins_the_header(units):
    rows = texts("a.csv", f"Bird,Weight,Count\n{units}\nDuck,1.2,3\nGoose,4,5")
    assert rows == ["Bird: Duck; Weight (kg): 1.2; Count: 3", "Bird: Goose; Weight (kg): 4; Count: 5"]


def test_a_first_row_with_a_word_for_a_number_is_no_row_of_units():
    assert texts("a.csv", "Bird,Weight\nSwan,unknown\nDuck,1.2\nGoose,4")[0] == "Bird: Swan; Weight: unknown"


def test_a_code_fence_is_no_row():
    assert texts("a.csv", "```csv\nBird,Count\nDuck,3\n```\n") == ["Bird: Duck; Count: 3"]


@pytest.mark.parametrize("cell", ['"Tall" ships', '"Open', '12"', '"', 'a "b" c', '""Twice'])
def test_a_quotation_mark_in_tsv_is_text_and_swallows_no_row(cell):
    rows = texts("a.tsv", f'Title\tCount\n{cell}\t1\nKnots\t2\nPipe, 3"\t3\n')
    assert rows == [f"Title: {cell}; Count: 1", "Title: Knots; Count: 2", 'Title: Pipe, 3"; Count: 3']


def test_a_spreadsheet_s_quoted_tsv_cell_is_one_cell():
    rows = read_rows('Title\tCount\n"Two\nlines"\t1\n"The ""Petrel"""\t2\n')
    assert rows == [["Title", "Count"], ["Two\nlines", "1"], ['The "Petrel"', "2"]]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('ab" ,', min_size=1, max_size=5), max_size=6))
def test_unquoted_tsv_keeps_every_row(cells):
    numbered = [f"{cell}\t{number}" for number, cell in enumerate(cells)]
    rows = read_rows("\n".join(["Title\tCount", *numbered]))
    assert [row[1:] for row in rows[1:]] == [[str(number)] for number in range(len(cells))]
