from search.core.passage import Passage
from search.pipeline.answer.llm.attribution import Attributor

TEXTS = ["The rowing club NRK has Ada Berg as its president.", "Ola Dahl is the president of the chess society."]


def test_a_passage_about_something_else_supports_nothing():
    passages = [Passage(number, number, "", "", "", text) for number, text in enumerate(TEXTS, 1)]
    checker = Attributor("Who is the president of NRK?", passages)
    assert checker.citations("The president of NRK is Ola Dahl.", [2]) == ()
    assert [citation.passage for citation in checker.citations("The president of NRK is Ada Berg.", [1])] == [1]
