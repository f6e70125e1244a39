"""Hops on an invented encyclopedia, for questions about dates, relatives and two things at once."""

import pytest

from tests.feedback.driving import edited, run_of
from tests.search.pipeline.multihop.firm import document

ARTICLES = {
    "The Silent Orchard": "The Silent Orchard is a 1951 drama film directed by Anton Kesgren. It stars Dora Pelvik.",
    "Crimson Harbour": "Crimson Harbour is a 1963 crime film starring Olga Varkamp. It was directed by Milos Talberg.",
    "Winter Lantern": "Winter Lantern is a 1938 comedy film directed by Silvio Norani.",
    "Anton Kesgren": "Anton Kesgren (1901 – 4 May 1977) was a Swedish film director. He was born in Dalhaven.",
    "Milos Talberg": "Milos Talberg (1922 – 9 June 1990) was a Polish film director. He was born in Garstadt.",
    "Silvio Norani": "Silvio Norani (1890 – 2 March 1961) was an Italian film director and screenwriter.",
    "Dora Pelvik": "Dora Pelvik (1920 – 1999) was a Swedish actress.",
    "Olga Varkamp": "Olga Varkamp (1935 – 2011) was a Dutch actress and singer.",
    "Ivo of Sorhaven": "Ivo of Sorhaven (1510 – 1571) was a soldier. He was the eldest son of Karel of Sorhaven.",
    "Karel of Sorhaven": "Karel of Sorhaven (1480 – 1540) was a count. His parents were Bruno Halrick and Elsa Lorton.",
    "Grandfather clock": "A grandfather clock is a tall clock with a pendulum.",
    "Inheritance": "Titles passed down the paternal line, to the heir who was born earlier, when a lord came to die.",
    "Dalhaven": "Dalhaven is a town in the south of the country, with 12,000 inhabitants.",
    "Pendulum": "A pendulum of the same length always swings at the same rate.",
    "Rye": "Rye is a grain that grows on poor soil.",
    "Otter": "The otter lives by rivers and eats fish.",
}
FILMS = {"The Silent Orchard", "Crimson Harbour"}
DIRECTORS = {"Anton Kesgren", "Milos Talberg"}
EARLIER = "Which film has the director who was born earlier, The Silent Orchard or Crimson Harbour?"


@pytest.fixture
def encyclopedia(make_collection):
    return make_collection([document(title, title, text) for title, text in ARTICLES.items()])


def followed(run):
    return {step["found"]["text"] for step in run["plan"] if "found" in step}


def test_each_form_of_question_follows_its_names(encyclopedia, api):
    for question, named, names in (
        ("When did the director of film The Silent Orchard die?", {"The Silent Orchard"}, {"Anton Kesgren"}),
        ("Who is the paternal grandfather of Ivo of Sorhaven?", {"Ivo of Sorhaven"}, {"Karel of Sorhaven"}),
        (EARLIER, FILMS, DIRECTORS),
        ("Are the directors of The Silent Orchard and Crimson Harbour from the same country?", FILMS, DIRECTORS),
    ):
        run = run_of(api, question)
        assert followed(run) >= names, question
        assert {item["source"] for item in run["evidence"][:5]} >= named | names, question
        assert all(step["text"].endswith(f": {question}") for step in run["plan"] if step.get("kind") == "bridge")


def test_what_the_first_passages_answer_takes_no_hop(encyclopedia, api):
    for question in (
        "Who directed Winter Lantern?",
        "When did Anton Kesgren die?",
        "Which film came out first, The Silent Orchard or Crimson Harbour?",
        "any old clocks with a swinging thing in them?",
    ):
        assert not followed(run_of(api, question)), question


def test_one_side_of_a_comparison_can_be_given_another_name(encyclopedia, api):
    run = run_of(api, EARLIER)
    assert [step["text"] for step in run["plan"][3:]] == [f"#2: {EARLIER}", f"#3: {EARLIER}"]
    child = edited(api, run, {"op": "answer_subquery", "subquery": "q2", "text": "Silvio Norani"})
    assert "1890" in child["answer"]["text"] and "Milos Talberg" in followed(child)
