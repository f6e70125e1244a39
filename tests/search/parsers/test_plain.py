import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.core.blocks import Block
from search.parsers import clean, parse_text
from tests.search.parsers.builders import read, texts


def test_api_text_is_taken_as_it_is():
    assert parse_text("# Title\r\n**a** <b>\n- ﬁ\n \n#1 seed\0") == [
        Block("heading", "Title", 1),
        Block("text", "**a** <b>\n- ﬁ"),
        Block("text", "#1 seed"),
    ]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.sampled_from("ab #\n\r\t\0。") | st.characters()))
def test_api_text_loses_no_word(text):
    def words(text):
        return [word for word in text.split() if word.strip("#")]

    assert words(" ".join(block.text for block in parse_text(text))) == words(clean(text))


def test_wrapped_prose_is_joined_and_lists_are_not():
    text = "Guide\n=====\n\nThe office opens at nine and closes at five, and all\nvisitors sign in.\n- Knock\n- Ask"
    assert read("a.txt", text) == [
        ("heading", "Guide"),
        ("text", "The office opens at nine and closes at five, and all visitors sign in."),
        ("item", "Knock"),
        ("item", "Ask"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-01 10:00 the server started on port 8000\n2024-01-01 10:01 the server stopped",
        "KB-4417 resets the password of a locked account.\nKB-4418 restores the files of a deleted account.",
        "Roses are red\nviolets are blue",
    ],
)
def test_records_keep_their_lines(text):
    assert texts("a.txt", text) == [text]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("北京是中国的首都，有两千多万人口。", "gb18030"),
        ("臺北是一個很大的城市，人口超過兩百萬。", "big5"),
        ("北京是中国的首都。", "utf-16"),
        ("The café opens at nine.", "utf-16-le"),
        ("It’s £5 — “ok”", "cp1252"),
        ("Le système a été créé à Genève, où il coûte 5 €.", "cp1252"),
        ("The café opens at nine, says Vaë Bübâ-Saçdîfâ.", "utf-8"),
        ('Old pages say charset="windows-1252", like the café menu.', "utf-8"),
        ("旧网页写着 charset=gb18030，新的不用写。", "utf-8"),
        ("It won’t work.", "utf-8"),
        ("€40", "utf-8"),
        ("It won’t work.", "utf-8-sig"),
        ("東京の事務所は九時に開きます。", "shift_jis"),
        ("서울 사무소는 아홉 시에 문을 엽니다.", "cp949"),
        ("Kancelář v Brně otevírá v devět hodin, přijďte včas.", "cp1250"),
        ("Офис в Москве открывается в девять.", "cp1251"),
        ("Zürich,Gufi 👩‍🎨 ✅,Гаги", "utf-8"),
    ],
)
def test_encodings(text, encoding):
    assert texts("a.txt", text.encode(encoding)) == [text]
