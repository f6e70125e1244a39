from dataclasses import replace

import pytest
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from search.core.answer import RowCount
from search.core.plan import Plan
from search.pages.presenters.code import code_block, guess_language
from tests.search import excerpts
from tests.search.excerpts import CODE, GUIDE, KEY

HEDGE = "This is the closest match. It may not answer your question."


@pytest.fixture
def shown(olive, answered, store):
    def shown(build=excerpts.feeding, question="When do I feed ducks?", page="", **fields):
        document = store(GUIDE, "guide.md")
        run = answered(question, document, KEY, vars(build(document.pk, **fields)))
        return html.fromstring(olive.get(f"/runs/{run.pk}/{page}").text)

    return shown


def texts(page, path):
    return [" ".join(node.text_content().replace("\u2060", " ").split()) for node in page.xpath(path)]


def test_a_sure_answer_has_a_lead_and_excerpts_under_their_paths(shown):
    page = shown()
    assert texts(page, "//*[@class='path']") == ["Duck guide › Feeding", "Duck guide › Other birds › Geese"]
    assert texts(page, "//*[@class='gist']/p[2]") == [f"{KEY} 1"]
    assert texts(page, "//*[@class='excerpt']//mark") == [KEY]
    assert texts(page, "//ol[@class='quoted']/li") == ["Fill the bowl. Use cold water.", "Call them. 1"]
    assert page.xpath("//ol[@class='quoted']/li/@value") == ["1", "2"]
    assert page.xpath("string(//*[@class='code']//code)") == CODE
    assert texts(page, "//code/*[@class='k']") == ["def", "return"]
    assert texts(page, "//nav[@class='related']//a") == ["Duck guide › Other birds › Swans", "Duck guide › Ponds"]
    assert not page.find_class("hedge")


@pytest.mark.parametrize("view", ["", "debug/"])
def test_a_closest_match_says_so_and_has_its_key_sentence_once(shown, view):
    page = shown(page=view, confidence="low")
    assert texts(page, "//*[@class='hedge']") == [HEDGE]
    assert " ".join(texts(page, "//*[@class='prose']")).count(KEY) == 1
    previews = page.xpath("//a[@class='cite']/@data-preview")
    assert previews and previews == page.xpath("//template[starts-with(@id, 'quote-')]/@id")


def test_the_hedge_is_in_the_language_of_the_question(shown):
    (hedge,) = shown(question="什么时候喂鸭子？", confidence="low").find_class("hedge")
    with translation.override("zh-hans"):
        assert (hedge.get("lang"), hedge.text_content()) == ("zh-hans", translation.gettext(HEDGE))


@pytest.mark.parametrize(
    ("rows", "line"), [(RowCount(2, 2), "2 matching rows"), (RowCount(9, 2), "Showing 2 of 9 matching rows")]
)
def test_rows_are_a_table_with_their_count(shown, rows, line):
    page = shown(excerpts.ponds, rows=rows)
    assert texts(page, "//*[@class='row-count']") == [line]
    assert texts(page, "//th") == ["Pond", "Depth", "Note"]
    assert texts(page, "//tbody//td") == ["Mill", "2 m", "shallow; muddy", "4", "Long", "2 m", "a | b", "4"]


@pytest.mark.parametrize("kind", ["text", "item", "row", "code", "heading"])
def test_markup_in_an_excerpt_stays_text(shown, kind):
    def build(document):
        record = excerpts.feeding(document)
        said = replace(record.sentences[-1], text="<img src=x>: 1; b: <img src=y>", kind=kind)
        return replace(record, sentences=(said,))

    (prose,) = shown(build).find_class("prose")
    assert not prose.xpath(".//img") and "<img src=y>" in prose.text_content()


@pytest.mark.parametrize(
    ("code", "language"),
    [
        ("REST_FRAMEWORK = {\n    'PAGE_SIZE': 100\n}", "python"),
        ("const count = ref(0)\nlet double = computed(() => count.value * 2)", "javascript"),
        ("<script setup>\nconst a = 1\nconst b = 2\nconst c = 3\n</script>", "html"),
        ('{\n  "count": 1023\n}', "json"),
        ("pip install whetstone", "bash"),
        ("SELECT name\nFROM ducks", "sql"),
        ("services:\n  web:\n    image: nginx", "yaml"),
        ("Just some words", ""),
    ],
)
def test_a_language_is_guessed(code, language):
    assert guess_language(code) == language


@given(
    st.lists(st.sampled_from([*"<>&\"'\n\t {}#/\\a中", "def ", "<script>", "```"]), min_size=1).map("".join),
    st.sampled_from(["", "python", "html", "javascript", "json", "bash", "yaml", "css", "sql", "vue", "no-such"]),
)
def test_highlighting_changes_no_character(code, language):
    assert html.fromstring(code_block(code, language)).xpath("string(//code)") == code


def test_a_single_row_is_labelled_fields_with_the_asked_one_first(shown):
    def build(document):
        record = excerpts.ponds(document)
        return replace(record, sentences=record.sentences[:1])

    page = shown(build, question="What is the depth of Mill?")
    assert texts(page, "//dl[@class='row-fields']/dt") == ["Depth", "Pond", "Note"]
    assert texts(page, "//dl[@class='row-fields']//mark") == ["2 m"]
    assert page.xpath("//dl[@class='row-fields']/dd[1]/a[@class='cite']")


def test_a_wide_table_opens_with_the_asked_columns_and_their_citations(shown):
    def build(document):
        record = excerpts.ponds(document)
        rows = (replace(row, text=f"{row.text}; Owner: Ann") for row in record.sentences)
        return replace(record, sentences=tuple(rows))

    page = shown(build, question="Which owners have a note?")
    assert texts(page, "//th") == ["Owner", "Note", "Pond", "Depth"]
    assert len(page.xpath("//td[1]/a[@class='cite']")) == 2 and page.find_class("scroll-cue")


def test_a_closest_match_names_the_words_that_it_lacks(shown):
    def build(document, **fields):
        return replace(excerpts.feeding(document, **fields), plan=Plan.from_texts("Do ducks eat caviar?", ["ducks"]))

    assert texts(shown(build, confidence="low"), "//*[@class='lacks']/q") == ["caviar"]
    assert not shown(build).find_class("lacks")
