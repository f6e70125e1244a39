import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.core.passage import Passage
from search.pipeline.answer.llm.attribution import Attributor
from search.text.numbers import offered_numbers, stated_numbers

BUILT = "The tower was completed in 1889 for the World's Fair."
HEIGHT = "It is 330 metres tall."
ENGINEER = "Gustave Eiffel's company designed the iron structure."
MUSEUM = "The Louvre museum receives 8.7 million visitors a year."
WALL = "长城全长约21196公里。"
PASSAGES = [
    Passage(11, 1, "tower", "Eiffel Tower", "", f"{BUILT} {HEIGHT}\n{ENGINEER}"),
    Passage(12, 2, "museum", "Louvre", "", f"{MUSEUM} It has three wings."),
    Passage(13, 3, "wall", "长城", "", f"长城是中国古代的军事防御工程。{WALL}"),
]


def cite(sentence, numbers, question="Tell me about the sights", similarity=None):
    return [(c.passage, c.quote) for c in Attributor(question, PASSAGES, similarity).citations(sentence, numbers)]


@pytest.mark.parametrize("numbers", [[1], [2], [1, 2], [9], [0], []])
def test_a_citation_is_kept_moved_or_added_to_rest_on_the_supporting_sentence(numbers):
    assert cite("The Eiffel Tower is **330 metres** tall.", numbers) == [(11, HEIGHT)]


def test_a_quote_spans_adjacent_sentences_when_needed():
    assert cite("Completed in 1889, the tower is 330 metres tall.", [1]) == [(11, f"{BUILT} {HEIGHT}")]


@pytest.mark.parametrize("numbers", [[1, 2], [1], []])
def test_a_sentence_may_join_two_sources(numbers):
    found = cite("The tower is 330 metres tall and the Louvre receives 8.7 million visitors.", numbers)
    assert sorted(found) == [(11, HEIGHT), (12, MUSEUM)]


@pytest.mark.parametrize(
    "sentence",
    [
        "The tower is 350 metres tall.",
        "The Louvre has five wings.",
        "The Louvre museum receives 8.7 billion visitors a year.",
        "The iron structure was designed by Edison's company.",
        "Bananas are rich in potassium.",
        "长城全长约9000公里。",
    ],
)
def test_an_unsupported_sentence_loses_its_citations(sentence):
    assert cite(sentence, [1, 2, 3]) == []


def test_repeating_the_question_does_not_support_an_invented_answer():
    assert cite("The tower was completed for a royal wedding.", [1], "What was the tower completed for?") == []


def test_list_numbers_and_spelling_of_numbers_do_not_count():
    assert cite("7. The Louvre has 3 wings.", [2]) == [(12, "It has three wings.")]
    assert cite("8,700,000 visitors", [2]) == [(12, MUSEUM)]


def test_a_bare_yes_is_checked_as_its_question():
    assert cite("Yes.", [1], "Is the tower 330 metres tall?") == [(11, HEIGHT)]


def test_a_name_with_accents_is_compared_whole():
    text = "They placed Yesün Temür on the throne."
    assert Attributor("Who ruled next?", [Passage(1, 1, "yuan", "", "", text)]).citations(text, [])


def test_chinese():
    assert cite("长城的全长大约是21196公里。", [1], "长城有多长？") == [(13, WALL)]


def test_across_languages_with_an_embedder():
    def similarity(sentence, quotes):
        return [
            0.8 if quote in (ENGINEER, HEIGHT) and ("设计" in sentence) == (quote == ENGINEER) else 0.2
            for quote in quotes
        ]

    for numbers in ([1], [2], []):
        assert cite("铁结构由埃菲尔的公司设计。", numbers, similarity=similarity) == [(11, ENGINEER)]
    assert cite("铁塔高350米。", [1], similarity=similarity) == []
    assert cite("香蕉富含钾。", [1], similarity=lambda sentence, quotes: [0.1] * len(quotes)) == []


def test_across_languages_without_one_only_numbers_and_names_can_be_checked():
    assert cite("铁塔高330米。", [1]) == [(11, HEIGHT)]
    assert cite("The wall is about 21,196 km long.", [3]) == [(13, WALL)]
    assert cite("香蕉富含钾。", [1]) == []


@pytest.mark.parametrize(
    ("stated", "offered"),
    [
        ("150万", "1.5 million"),
        ("24", "twenty-four"),
        ("1949年", "一九四九年"),
        ("三百二十米", "320"),
        ("2月", "February"),
    ],
)
def test_numbers_match_however_they_are_written(stated, offered):
    (number,) = stated_numbers(stated)
    assert number in offered_numbers(offered)


TOKENS = ["tower", " iron ", "330", ". ", "长城", "。", "\n", "é", " Paris", "½"]
WORDS = st.lists(st.sampled_from(TOKENS), max_size=20).map("".join)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(WORDS, WORDS, st.lists(WORDS, max_size=2), st.lists(st.integers(0, 4), max_size=3))
def test_a_sentence_copied_from_any_passage_is_cited_with_exact_quotes(before, after, others, numbers):
    texts = [*others, f"{before}\n\n{MUSEUM}\n\n{after}"]
    passages = [Passage(number, 1, "source", "Title", "", text) for number, text in enumerate(texts)]
    citations = Attributor("Which tower?", passages).citations(MUSEUM, numbers)
    assert any(citation.passage == len(others) and MUSEUM in citation.quote for citation in citations)
    assert all(citation.quote.strip() and citation.quote in texts[citation.passage] for citation in citations)


def test_a_passage_about_something_else_supports_nothing():
    texts = ["The rowing club NRK has Ada Berg as its president.", "Ola Dahl is the president of the chess society."]
    passages = [Passage(number, number, "", "", "", text) for number, text in enumerate(texts, 1)]
    attributor = Attributor("Who is the president of NRK?", passages)
    assert attributor.citations("The president of NRK is Ola Dahl.", [2]) == ()
    assert [citation.passage for citation in attributor.citations("The president of NRK is Ada Berg.", [1])] == [1]
