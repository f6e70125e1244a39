import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.messages import Problem
from search.parsers import limits
from search.parsers.formats import parse
from tests.search.parsers.builders import read, texts
from tests.search.parsers.office_builders import unread

FONTS = (
    r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2 Symbol;}{\f2\fcharset204 Arial Cyr;}"
    r"{\f3\fcharset134 \'cb\'ce\'cc\'e5;}}"
)


def rtf(body, head=r"\ansi\deff0"):
    return rf"{{\rtf1{head}{FONTS}{body}}}".encode("latin-1")


def field(instruction, result=""):
    return rf"{{\field{{\*\fldinst {instruction}}}{{\fldrslt {result}}}}}"


def row(*cells, layout=r"\cellx1000\cellx2000"):
    return rf"\trowd{layout}\pard\intbl " + "".join(rf"{cell}\cell " for cell in cells) + r"\row\pard "


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (r"10{\super 6} of CO\sub 2\nosupersub  and 5 m{\up6 2}", "10⁶ of CO₂ and 5 m²"),
        (r"10{\up2 6}", "106"),
        (r"10{\super -}{\super 3} of 2{\super n}", "10⁻³ of 2^n"),
        (r"40 {\f1 m}m, {\f1\u-3919?}2", "40 μm, ±2"),
        ("40 " + field(r'SYMBOL 109 \\f "Symbol" \\s 12') + "m", "40 μm"),
        ("2" + field(r"EQ \\f(3,4)") + " cups", "2 3/4 cups"),
        (r"{\strike 30}60 days", "60 days"),
        (r"a\v b\v0 c{\deleted d}{\revised e}\v f\plain g", "aceg"),
        (r"\'be \'80 {\f2 \'e4\'e0} {\loch\af0\hich\af0\dbch\f3 \'d6\'d0" + "\r\n" + r"\'ce\'c4}", "¾ € да 中文"),
        (r"\u8364\'80 5, {\uc2\u20013\'d6\'d0}\u25991?, \uc0\u-10179\u-8542 !", "€ 5, 中文, 🚢!"),
        (r"\{a\\b\} re\-use non\_stop\~\ldblquote x\rdblquote\line y", "{a\\b} reuse non-stop “x”\ny"),
        (r"a{\*\unknown b}{\xe c}{\*\bkmkstart d}{\*\blob\bin3 }{\}e", "ae"),
        (field('HYPERLINK "https://example.com"', "times"), "times"),
        (field(r"FORMCHECKBOX {\*\formfield{\fftype1\ffres25\ffdefres1}}") + " Yes", "☒ Yes"),
        (field(r"FORMDROPDOWN {\*\formfield{\fftype2\ffres1{\*\ffl Tea}{\*\ffl Milk}}}"), "Milk"),
    ],
)
def test_a_line_reads_as_the_page_shows_it(body, shown):
    assert texts("a.rtf", rtf(body)) == [shown]


@given(
    st.text(st.characters(categories=["Lu", "Ll", "Nd"], max_codepoint=0x4FF) | st.sampled_from("{}\\中𠀀"), min_size=1)
)
def test_any_escaped_text_comes_back(text):
    units = memoryview(text.encode("utf-16-le")).cast("h")
    assert texts("a.rtf", rtf("".join(rf"\u{unit}?" for unit in units))) == texts("a.txt", f"\ufeff{text}")


def test_the_title_and_date_are_read_in_the_documents_code_page():
    info = r"{\info{\title \'d6\'e5\'ed\'fb}{\author Ada}{\revtim\yr2024\mo1\dy31}}"
    parsed = parse("a.rtf", rtf(info + "Tea.", r"\ansi\ansicpg1251"))
    assert (parsed.title, str(parsed.date), len(parsed.blocks)) == ("Цены", "2024-01-31", 1)


def test_a_list_is_counted_where_its_numbers_are_not_stored():
    level = r"{\listlevel\levelnfc1\levelstartat4{\leveltext\'02\'00.;}}"
    lists = rf"{{\*\listtable{{\list{level}\listid7}}}}{{\*\listoverridetable{{\listoverride\listid7\ls1}}}}"
    body = r"\ls1 One\par Two\par\pard{\pntext\f1\'b7\tab}Dot\par{\listtext 9.\tab}Nine\par"
    assert read("a.rtf", rtf(lists + body)) == [("item", text) for text in ["IV. One", "V. Two", "Dot", "9. Nine"]]


def test_merged_cells_keep_their_labels_and_hidden_rows_stay_out():
    rows = [
        row("Land", "City", layout=r"\trhdr\cellx1000\cellx2000"),
        row("Norway", "Oslo", layout=r"\clvmgf\cellx1010\cellx2000"),
        row("", "Bergen", layout=r"\clvmrg\cellx1000\cellx2000"),
        row(r"{\v Peru}", r"{\v Lima}"),
    ]
    assert texts("a.rtf", rtf("".join(rows))) == ["Land: Norway; City: Oslo", "Land: Norway; City: Bergen"]


@pytest.mark.parametrize(("settings", "shown"), [("", []), (r"\titlepg", ["Cover"]), (r"\facingp", ["Left"])])
def test_a_header_that_is_switched_off_stays_out(settings, shown):
    margins = r"{\headerr Usual}{\headerf Cover}{\footerl Left}{\footer Page \chpgn}"
    assert texts("a.rtf", rtf(f"{settings}{margins}Body.")) == ["Usual", *shown, "Body."]


def test_only_the_notes_whose_marks_show_are_read():
    body = r"It costs 12{\v\chftn{\footnote No.}}{\super\chftn{\footnote\pard\plain Net.}}"
    assert texts("a.rtf", rtf(body)) == ["It costs 12[1]", "[1] Net."]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (r"{\object\objemb{\*\objdata 00}{\result 3}}", "Embedded objects"),
        (r"{\*\shppict{\pict\emfblip 0100}}{\nonshppict{\pict\wmetafile8 0200}}", "Pictures"),
        (r"{\pict\piccropb200\pngblip 0100}", "Cropped pictures"),
        (r"{\*\annotation Too dear.}", "Reviewers' comments"),
    ],
)
def test_what_is_not_read_is_listed(content, kind):
    data = rtf(rf"Intro.\par {content}")
    (message,) = unread("a.rtf", data)
    assert texts("a.rtf", data) == ["Intro."]
    assert message.startswith(kind) and message.endswith(": 1.")


@pytest.mark.parametrize(
    "data", [rtf(r"One.\par} Two.\par"), rtf(r"One.\par") + rtf(r"Two.\par")], ids=["stray", "two"]
)
def test_an_early_closing_brace_loses_no_text(data):
    assert texts("a.rtf", data) == ["One.", "Two."]


def test_a_pictures_digits_do_not_count_as_text(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_CHARS", 100)
    assert texts("a.rtf", rtf(r"Intro.{\pict\emfblip " + "0a" * 100 + "}")) == ["Intro."]


@pytest.mark.parametrize("body", ["{" * 300 + "x" + "}" * 300, r"\intbl\itap300 x\par"], ids=["groups", "tables"])
def test_deep_nesting_is_refused(body):
    with pytest.raises(Problem, match="nested deeper"):
        parse("a.rtf", rtf(body))
