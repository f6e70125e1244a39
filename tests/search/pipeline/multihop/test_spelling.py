import random
from functools import partial

import pytest

from search.pipeline.multihop.spelling import respell
from search.runs.assembly import resources
from tests.search.pipeline.multihop.firm import document

NOTES = {
    "urls": "The router adds a trailing slash to all urls, unless that is turned off.",
    "office": "The office in Boone is open at any time, and there is a room to sleep in.",
    "forms": "Put three copies of the form on the table, and ask Maria about the testing of vests.",
}


@pytest.fixture
def mend(make_collection):
    available = resources(make_collection([document(name, name, text) for name, text in NOTES.items()]).live_index())
    return partial(respell, corpus=available.corpus, count=available.reranker().count)


def test_slips_are_mended(mend):
    assert mend("remove trailling slash from ruoter urls") == "remove trailing slash from router urls"
    assert mend("ruoter?") == "router?"


def test_sound_words_names_and_code_are_left_alone(mend):
    for question in (
        "are there copies of the form",  # a stop word, one slip from “three”
        "is the fable on the table",
        "is the office open in sheep time",  # common, and one slip from “sleep”
        "is there booze in the office",  # rare, but no finger slips from n to z
        "do urls work in sleet",  # rare, and “sleep” has nothing to do with urls
        "ask Marta about the form",
        "what is `ruoter` or app.ruoter in urls",
    ):
        assert mend(question) == question


def test_a_word_only_ever_becomes_one_that_the_collection_has(mend):
    chance, written = random.Random(0), " ".join(NOTES.values()).lower().replace(",", "").replace(".", "").split()
    for word in chance.choices([word for word in written if len(word) > 4], k=40):
        at = chance.randrange(1, len(word))
        slip = word[:at] + chance.choice("aeqrtz") + word[at + chance.randrange(2) :]
        assert mend(word) == word and mend(slip) in (slip, *written)
