"""A depot whose pages open with a sentence that repeats the question, and answer it in the next."""

import numpy as np
import pytest

from feedback.training.judged_answers import JudgedAnswer
from feedback.training.trainers import answers
from search.pipeline.weights import Instance
from tests.feedback.driving import edited, on, run_of
from tests.feedback.training.conftest import TOOLS


@pytest.fixture
def shop(make_collection):
    text = "This page says where the {0} is kept in the depot.\n\nLook for it on the shelf beside door {1}."
    return make_collection(
        [{"source": tool, "title": tool.title(), "text": text.format(tool, at)} for at, tool in enumerate(TOOLS)]
    )


def where(api, tool, **options):
    return run_of(api, f"Where is the {tool} kept?", **options)


def test_chosen_words_teach_which_sentence_to_quote(shop, api, train):
    def key_sentence():
        return where(api, TOOLS[-1], learn=False)["answer"]["sentences"][0]["text"]

    assert key_sentence().startswith("This page")
    for at, tool in enumerate(TOOLS[:22]):
        run = where(api, tool)
        edited(api, run, on(run, tool, "verify", quote=f"Look for it on the shelf beside door {at}."))
    job = train(parts=["excerpt", "confidence"])
    assert [part["fate"] for part in job["parts"]] == ["used", "too_little"]
    assert job["summary"].startswith("The new release improves the answers, and leaves the ranking as it was.")
    assert key_sentence().startswith("Look for it")


def test_thumbs_teach_which_answers_are_sure_and_not_how_many():
    chance, judged = np.random.default_rng(0), []
    for at in range(120):
        features = {"bias": 1, "telling": at % 4 == 0, "noise": chance.random()}
        judged.append(JudgedAnswer(str(at), 1, at % 4 == 0, Instance("confidence/dense", features), (), ()))
    learned = answers.fit_confidence(judged)
    changes = [one.confidence._replace(learned=learned).log_odds - one.confidence.log_odds for one in judged]
    assert changes[0] > 1 and changes[1] < 0 and np.mean(changes) == pytest.approx(0, abs=0.01)
