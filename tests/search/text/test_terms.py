import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.text.language import foreign_share, is_chinese
from search.text.terms import LONGEST_TERM, codes, query_terms, terms


def test_english_is_stemmed_without_function_words():
    assert terms("The ducks were swimming") == ["duck", "swim"]


def test_an_identifier_is_kept_whole_beside_its_parts():
    assert terms("KB-4417 max_tokens") == ["kb-4417", "kb", "4417", "max_tokens", "max", "token"]


def test_chinese_gives_characters_and_bigrams_even_beside_latin():
    assert terms("用GPU推理") == ["用", "gpu", "推", "理", "推理"]


@pytest.mark.parametrize(
    ("one", "other"), [("Café", "cafe"), ("ＧＰＴ４", "gpt4"), ("4,755,785", "4755785"), ("ﬁsh", "fish")]
)
def test_spellings_of_one_word_match(one, other):
    assert terms(one) == terms(other)


def test_a_query_drops_question_words_unless_it_has_nothing_else():
    assert query_terms("厂长是谁") == ["厂", "长", "是", "厂长", "长是"]
    assert query_terms("Who is it?") == ["who", "is", "it"]


def test_codes():
    assert codes("Is KB-4417 about COVID-19 in the mid-1990s?") == {"4417"}


@given(st.text(max_size=200))
def test_any_text_gives_storable_terms(text):
    assert all(0 < len(term) <= LONGEST_TERM + 1 and "\x00" not in term for term in terms(text))


@pytest.mark.parametrize(
    ("question", "chinese"),
    [("LangChain ChatGLM 怎么部署", True), ("What is the meaning of 茶?", False), ("GPU", False)],
)
def test_language_of_a_question(question, chinese):
    assert is_chinese(question) is chinese


def test_foreign_share():
    assert foreign_share("The α and β chains of the receptor bind in the lung.") == 0
    assert foreign_share("青山茶厂位于福建。") == 1
    assert foreign_share("Der Hund ist nicht mit den Kindern auf der Wiese.") == 1
    assert foreign_share("Москва является столицей") == 1
    assert foreign_share("An English sentence of some length. " * 9000 + "茶") < 0.01
