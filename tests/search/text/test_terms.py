import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.text.language import foreign_share, is_chinese
from search.text.terms import LONGEST_TERM, codes, content_terms, query_terms, terms


def test_english_is_stemmed_without_function_words():
    assert terms("The ducks were swimming") == ["duck", "swim"]


def test_an_identifier_is_kept_whole_beside_its_parts():
    assert terms("KB-4417 max_tokens") == ["kb4417", "kb", "4417", "max_tokens", "max", "token"]


def test_chinese_gives_characters_and_bigrams_even_beside_latin():
    assert terms("用GPU推理") == ["用", "gpu", "推", "理", "推理"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Café", "cafe"),
        ("ＧＰＴ４", "gpt4"),
        ("4,755,785", "4755785"),
        ("ﬁsh", "fish"),
        ("Łódź", "Lodz"),
        ("Straße", "Strasse"),
        ("Œuvre", "oeuvre"),
        ("Þingvellir", "Thingvellir"),
        ("Diyarbakır İzmir", "Diyarbakir Izmir"),
        ("Citroën", "Citroen"),
        ("v3.2.1", "3.2.1"),
        ("Ver.3.2", "3.2"),
        ("PPR9087", "PPR-9087"),
        ("ppr_9087", "PPR/9087"),
    ],
)
def test_spellings_of_one_word_match(one, other):
    assert terms(one) == terms(other)


@pytest.mark.parametrize(
    ("word", "plain", "digraph"),
    [
        ("Köln", "Koln", "Koeln"),
        ("MÜLLER", "Muller", "Mueller"),
        ("Århus", "Arhus", "Aarhus"),
        ("Søren", "Soren", "Soeren"),
    ],
)
def test_a_passage_has_both_spellings_and_a_query_one(word, plain, digraph):
    assert terms(word) == terms(digraph) + terms(plain)
    assert query_terms(word) == terms(plain)


@pytest.mark.parametrize(
    ("one", "other"), [("poet", "pot"), ("does", "dos"), ("guest", "gust"), ("1990s", "1990"), ("1.23", "12.3")]
)
def test_different_words_stay_apart(one, other):
    assert set(terms(one)).isdisjoint(terms(other))


@pytest.mark.parametrize(
    ("text", "term"), [("django-4.2.1", "4.2.1"), ("tags/v3.2.1-beta", "3.2.1"), ("IL-6", "il6"), ("500mg", "500")]
)
def test_a_term_within_an_identifier(text, term):
    assert term in terms(text)


@pytest.mark.parametrize("word", ["h2o", "p53", "4cbc01c9e"])
def test_short_names_and_hashes_are_not_split(word):
    assert terms(word) == [word]


@given(st.text("aoKBv14 -_.äøÅł", max_size=30))
def test_a_text_has_its_own_codes_and_query_terms(text):
    assert codes(text) | set(query_terms(text)) <= set(terms(text)) or not content_terms(text)


def test_a_query_drops_question_words_unless_it_has_nothing_else():
    assert query_terms("厂长是谁") == ["厂", "长", "是", "厂长", "长是"]
    assert query_terms("Who is it?") == ["who", "is", "it"]


def test_codes():
    assert codes("Is KB-4417 about COVID-19 in the mid-1990s?") == {"4417"}
    assert codes("KB4418") == {"4418"}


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


@pytest.mark.parametrize("opening", ["whats the", "What's the", "wheres my", "I'm in, we've a", "im in a"])
def test_a_contraction_is_no_subject(opening):
    assert content_terms(f"{opening} office") == content_terms("office")


def test_what_only_looks_like_a_contraction_is_kept():
    assert "im" in content_terms("IM clients") and "im" in content_terms("gitter.im rooms")
    assert "whatsapp" in content_terms("WhatsApp groups")


@given(st.text())
def test_no_term_needs_escaping_in_a_copy_statement(text):
    assert not set("".join(terms(f"a{text}\\\t{text}b"))) & set("\\\t\n\r")
