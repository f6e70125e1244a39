import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.messages import Problem
from search.parsers.tables import Row, table_blocks


def rows(*grid, **options):
    return [block.text for block in table_blocks([Row(cells) for cells in grid], **options)]


def test_empty_cells_and_rows_are_left_out():
    assert rows(["City", "Staff", "Note"], [], ["Oslo", "", "new"], ["", "", ""], ["Lima", "7", ""]) == [
        "City: Oslo; Note: new",
        "City: Lima; Staff: 7",
    ]


def test_a_title_above_the_header_is_a_heading():
    blocks = table_blocks([Row(["Offices", ""]), Row([]), Row(["City", "Staff"]), Row(["Oslo", "55"])])
    assert [(block.kind, block.text) for block in blocks] == [("heading", "Offices"), ("row", "City: Oslo; Staff: 55")]


def test_names_and_values_have_no_header():
    assert rows(["Name", "Ada"], ["Born", "1815"], ["City", "London"]) == ["Name: Ada", "Born: 1815", "City: London"]


def test_numbers_are_no_header_but_years_are():
    assert rows(["Oslo", "55", "3"], ["Lima", "7", "1"], expect_header=True) == ["Oslo; 55; 3", "Lima; 7; 1"]
    assert rows(["", "2023", "2024"], ["Sales", "5", "6"]) == ["Sales; 2023: 5; 2024: 6"]


def test_a_merged_header_names_each_column_under_it():
    grid = ["City", "Staff", None], ["City", "Day", "Night"], ["Oslo", "5", "2"]
    assert rows(*grid) == ["City: Oslo; Staff Day: 5; Staff Night: 2"]


def test_a_second_table_gets_its_own_header():
    assert rows(["City", "Staff"], ["Oslo", "55"], [], ["Item", "Price"], ["Tea", "3"]) == [
        "City: Oslo; Staff: 55",
        "Item: Tea; Price: 3",
    ]


def test_a_missing_value_after_a_gap_starts_no_table():
    assert rows(["City", "Staff"], ["Oslo", "55"], [], ["Lima", "n/a"])[-1] == "City: Lima; Staff: n/a"


def test_a_header_that_multiplies_the_text_is_refused():
    with pytest.raises(Problem, match="10,000,000 characters"):
        rows(["a" * 100_000, "b"], *[["1", "2"]] * 200, expect_header=True)


def grid(text):
    """Rows between slashes and cells between bars. `<` is merged into its left neighbour, and `*` makes a row bold."""
    lines = [line.strip() for line in text.split(" / ")]
    cells = ([None if cell == "<" else cell for cell in line.lstrip("*").split("|")] for line in lines)
    return [Row(own, is_bold=line.startswith("*")) for line, own in zip(lines, cells, strict=True)]


def read(text, expect_header):
    blocks = table_blocks(grid(text), expect_header=expect_header)
    return " / ".join("# " * (block.kind == "heading") + block.text for block in blocks)


NAMES_AND_VALUES = [
    (
        "Vessel|Grey Heron / Skipper|Ines Duarte / Berth|North quay",
        "Vessel: Grey Heron / Skipper: Ines Duarte / Berth: North quay",
    ),
    ("Sponsor|Roads department / Owner|Ines / Status|Open", "Sponsor: Roads department / Owner: Ines / Status: Open"),
    ("Name|Ada / Age|36 / Height|170", "Name: Ada / Age: 36 / Height: 170"),
    ("Kunde|Hofladen / Datum|2024-05-02 / Summe|55 €", "Kunde: Hofladen / Datum: 2024-05-02 / Summe: 55 €"),
    ("Founded|1999 / Staff|55 / Ships|3", "Founded: 1999 / Staff: 55 / Ships: 3"),
    ("Hull|12 m / Mast|9 m", "Hull: 12 m / Mast: 9 m"),
    ("项目名称|东湖大桥 / 负责人|王芳 / 预算|30万元", "项目名称: 东湖大桥 / 负责人: 王芳 / 预算: 30万元"),
    ("姓 名|王芳|性别|女 / 部门|财务部|电话|8021", "姓 名: 王芳; 性别: 女 / 部门: 财务部; 电话: 8021"),
    ("Ship:|Heron|Flag:|Malta / Built:|1999|Crew:|8", "Ship: Heron; Flag: Malta / Built: 1999; Crew: 8"),
    ("Field|Value / Name|Ada / Born|1815", "Field: Name; Value: Ada / Field: Born; Value: 1815"),
    ("Bird|Eggs / Duck|3 / Swan|5", "Bird: Duck; Eggs: 3 / Bird: Swan; Eggs: 5"),
    ("*Bird|Home / Duck|Pond / Swan|Lake", "Bird: Duck; Home: Pond / Bird: Swan; Home: Lake"),
    ("Question|Answer / Why?|Because", "Question: Why?; Answer: Because"),
]
INFORMATION_ABOVE = [
    (
        "Buyer|Elm Farm / Sent|2024-05-02 / Seed|Sacks|Sort / Oats|4|Early",
        "Buyer: Elm Farm / Sent: 2024-05-02 / Seed: Oats; Sacks: 4; Sort: Early",
    ),
    (
        "Buyer|Elm Farm / Seed|Sacks|Sort|Bin / Oats|4|Early|2",
        "Buyer: Elm Farm / Seed: Oats; Sacks: 4; Sort: Early; Bin: 2",
    ),
    ("Customer|Elm Farm|< / Seed|Sacks|Sort / Oats|4|Early", "Customer: Elm Farm / Seed: Oats; Sacks: 4; Sort: Early"),
    (
        "Customer|Elm Farm|Date|2024-05-02 / Seed|Sacks|Sort / Oats|4|Early",
        "Customer: Elm Farm; Date: 2024-05-02 / Seed: Oats; Sacks: 4; Sort: Early",
    ),
    (
        "Customer|Elm Farm / Date|2024-05-02 / Article|Quantity / Oats|4",
        "Customer: Elm Farm / Date: 2024-05-02 / Article: Oats; Quantity: 4",
    ),
    ("Stock|<|< / Unit: sacks /  / Seed|Barn|Loft / Oats|4|2", "# Stock / Unit: sacks / Seed: Oats; Barn: 4; Loft: 2"),
    ("Stock||2024-05-02 / Seed|Barn|Loft / Oats|4|2", "Stock: 2024-05-02 / Seed: Oats; Barn: 4; Loft: 2"),
    (
        "Item|Qty|Price|Amount / Oats|4|2|8 / Rye|1|3|3 / ||Total|11",
        "Item: Oats; Qty: 4; Price: 2; Amount: 8 / Item: Rye; Qty: 1; Price: 3; Amount: 3 / Total: 11",
    ),
    ("Seed|Sacks / Oats|4 / Counted by hand.", "Seed: Oats; Sacks: 4 / Counted by hand."),
]
FIGURES_IN_THE_HEADER = [
    ("Crop|2023|2024 / Oats|5|6", "Crop: Oats; 2023: 5; 2024: 6"),
    ("Year|2023|2024 / Sales|5|6", "Sales; 2023: 5; 2024: 6"),
    ("Item|2024 / Oats|5 / Rye|6", "Item: Oats; 2024: 5 / Item: Rye; 2024: 6"),
    ("Item|2024|Change / Oats|5|2%", "Item: Oats; 2024: 5; Change: 2%"),
    ("Crop|2023|2024|Change / Oats|5|6|20%", "Crop: Oats; 2023: 5; 2024: 6; Change: 20%"),
    ("门店|1月|2月 / 东湖|5|6", "门店: 东湖; 1月: 5; 2月: 6"),
    ("Loan|1 year|3 years / Car|4%|5%", "Loan: Car; 1 year: 4%; 3 years: 5%"),
    ("|10|20 / Bolt|5|6", "Bolt; 10: 5; 20: 6"),
    (
        "|2023|<|2024|< / Crop|In|Out|In|Out / Oats|1|2|3|4",
        "Crop: Oats; 2023 In: 1; 2023 Out: 2; 2024 In: 3; 2024 Out: 4",
    ),
    ("|Sales|< / Crop|2023|2024 / Oats|1|2", "Crop: Oats; Sales 2023: 1; Sales 2024: 2"),
    ("Ada|1990|1995 / Bo|1985|2019", "Ada; 1990; 1995 / Bo; 1985; 2019"),
    ("Rent|1950|2000 / Food|300|320", "Rent; 1950; 2000 / Food; 300; 320"),
    ("Ada|Oslo|Cook|36 / Bo|Lima|Pilot|41", "Ada; Oslo; Cook; 36 / Bo; Lima; Pilot; 41"),
    ("Oats|4.2M|5 kg / Rye|1.3M|7 kg", "Oats; 4.2M; 5 kg / Rye; 1.3M; 7 kg"),
]
SECTIONS = [
    (
        "Room|Price / Summer|< / Twin|90 / Winter|< / Twin|60",
        "Summer; Room: Twin; Price: 90 / Winter; Room: Twin; Price: 60",
    ),
    (
        "Room|Price / Summer / Twin|90 / Winter / Twin|60",
        "Summer; Room: Twin; Price: 90 / Winter; Room: Twin; Price: 60",
    ),
    (
        "Room|Price / Summer / Twin|90 /  / Winter / Loft|60",
        "Summer; Room: Twin; Price: 90 / Winter; Room: Loft; Price: 60",
    ),
    ("Summer / Twin|90 / Winter / Twin|60", "Summer; Twin: 90 / Winter; Twin: 60"),
    (
        "Room|Price / *Inn / *May / Twin|9 / *June / Twin|6",
        "Inn; May; Room: Twin; Price: 9 / Inn; June; Room: Twin; Price: 6",
    ),
    (
        "Item|Cost / *Food / Tea|3 / Jam / *Fuel / Oil|6 / Total|9",
        "Food; Item: Tea; Cost: 3 / Food; Item: Jam / Fuel; Item: Oil; Cost: 6 / Item: Total; Cost: 9",
    ),
    ("City|Staff / Oslo|5 / Lima / Rome|6", "City: Oslo; Staff: 5 / City: Lima / City: Rome; Staff: 6"),
    ("Summer|Price / Twin|90 / Winter|Price / Twin|60", "Summer: Twin; Price: 90 / Winter: Twin; Price: 60"),
    (
        "Summer / Room|Price / Twin|90 / Winter / Room|Price / Twin|60",
        "# Summer / Room: Twin; Price: 90 / # Winter / Room: Twin; Price: 60",
    ),
    (
        "Month|Room|Fee / May|Twin|9 / |Loft|8 / June|Twin|7 / |Loft|6",
        "Month: May; Room: Twin; Fee: 9 / Month: May; Room: Loft; Fee: 8 / "
        "Month: June; Room: Twin; Fee: 7 / Month: June; Room: Loft; Fee: 6",
    ),
    (
        "Team|Name|Age / Red|Ada|9 / |Bo|8 / Blue|Cy|7 / |Di|6",
        "Team: Red; Name: Ada; Age: 9 / Name: Bo; Age: 8 / Team: Blue; Name: Cy; Age: 7 / Name: Di; Age: 6",
    ),
]
SIDEWAYS = [
    ("Name|Ada|Bo / Age|36|41 / City|Oslo|Lima", "Name: Ada; Age: 36; City: Oslo / Name: Bo; Age: 41; City: Lima"),
    ("型号|甲型|乙型 / 重量|3|4 / 颜色|红|蓝", "型号: 甲型; 重量: 3; 颜色: 红 / 型号: 乙型; 重量: 4; 颜色: 蓝"),
    (
        "Feature|Basic|Pro / Price|5|9 / Colour|Red|Any",
        "Feature: Price; Basic: 5; Pro: 9 / Feature: Colour; Basic: Red; Pro: Any",
    ),
]
SEVERAL_TABLES = [
    (
        "City|Staff||Item|Price / Oslo|5||Tea|3 / Lima|7",
        "City: Oslo; Staff: 5 / City: Lima; Staff: 7 / Item: Tea; Price: 3",
    ),
    ("Crop|In||Out|Left / Oats|5||3|2", "Crop: Oats; In: 5; Out: 3; Left: 2"),
    (
        "City|Staff|Desks / Oslo|5|4 /  / Drinks / Sort|Cups / Tea|3",
        "City: Oslo; Staff: 5; Desks: 4 / # Drinks / Sort: Tea; Cups: 3",
    ),
    ("Name|Role / Ada|Cook /  / Office|City / North|Oslo", "Name: Ada; Role: Cook / Office: North; City: Oslo"),
    (
        "City|Staff|Desks / Oslo|5|4 /  / Crop|2023|2024 / Oats|1|2",
        "City: Oslo; Staff: 5; Desks: 4 / Crop: Oats; 2023: 1; 2024: 2",
    ),
    ("City|Staff|Desks / Oslo|5|4 /  / Checked by|Ada", "City: Oslo; Staff: 5; Desks: 4 / Checked by: Ada"),
    ("City|Staff /  / Oslo|5 /  / Lima|7", "City: Oslo; Staff: 5 / City: Lima; Staff: 7"),
]


@pytest.mark.parametrize("expect_header", [False, True])
@pytest.mark.parametrize(
    ("table", "text"),
    NAMES_AND_VALUES + INFORMATION_ABOVE + FIGURES_IN_THE_HEADER + SECTIONS + SIDEWAYS + SEVERAL_TABLES,
)
def test_each_value_has_its_own_label_or_none(table, text, expect_header):
    assert read(table, expect_header) == text


@pytest.mark.parametrize("expect_header", [False, True])
def test_words_above_like_words_label_nothing(expect_header):
    assert read("Ada|Oslo|Cook / Bo|Lima|Pilot", expect_header) == "Ada; Oslo; Cook / Bo; Lima; Pilot"


def test_a_slight_sign_is_enough_where_a_header_is_expected():
    table = "wer|wo|was / Bo|Lima|Pilot"
    assert read(table, expect_header=False) == "wer; wo; was / Bo; Lima; Pilot"
    assert read(table, expect_header=True) == "wer: Bo; wo: Lima; was: Pilot"


CELLS = st.sampled_from(["", "", None, "a", "b", "Name", "Price", "Total", "c:", "7", "2020", "2021"])
ROWS = st.builds(Row, st.lists(CELLS, max_size=5), st.none(), st.sampled_from([False] * 5 + [True]), st.booleans())


@settings(derandomize=True, deadline=None, database=None, max_examples=500)
@given(st.lists(ROWS, max_size=8), st.booleans())
def test_the_last_row_keeps_every_cell(table, expect_header):
    text = " ".join(block.text for block in table_blocks(table, expect_header=expect_header))
    last = next((row.filled for row in reversed(table) if row.filled), [])
    repeats_header = [row.filled for row in table].count(last) > 1
    assert repeats_header or all(cell.rstrip(":") in text for cell in last)
