"""The local generator in real searches. With no worker running, this process does its work."""

import json

import pytest

from search.evaluation.beir import Query
from search.evaluation.experiment import Configuration, evaluate
from search.inference.generation import GenerationResult
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from tests.feedback.driving import edited, item, on, run_of
from tests.search.samples import OFFICES

NOTES = "/api/v1/collections/notes/"


@pytest.fixture
def notes(make_collection):
    return make_collection(OFFICES, methods={"answerer": "local", "reader": "replug"}, public=True)


def said(run):
    return [(each["origin"], each["text"]) for each in run["answer"]["sentences"]]


def test_a_few_words_stand_above_their_quote_and_follow_corrections(notes, api, api_as, django_user_model):
    run = run_of(api)
    assert said(run)[:2] == [("model", "55"), ("source", "It employs 55 people.")]
    for question in ("Did the Oslo office open in 2011?", "Which is older, the Oslo office or the Bergen office?"):
        assert {origin for origin, _ in said(run_of(api, question))} == {"source"}
    assert run["answer"]["sentences"][0]["citations"][0]["quote"] == "It employs 55 people."
    weights = {each["passage"]: each["weight"] for each in run["answer"]["trace"]["weights"]}
    assert max(weights, key=weights.get) == item(run, "oslo")["passage"] and sum(weights.values()) == pytest.approx(
        1, 0.01
    )
    assert edited(api, run, {"op": "rate", "value": 1})["answer"] == run["answer"]
    vague = run_of(api, "How many people does the office employ?", style={"length": "short"})
    for source, count in (("bergen", "23"), ("oslo", "55")):
        assert said(edited(api, vague, on(vague, source, "pin"))) == [("model", count)]
    flagged = edited(api, run, {"op": "flag_sentence", "sentence": "s1"})
    assert {origin for origin, _ in said(flagged)} == {"source"} and not flagged["answer"]["trace"]["used"]
    unanswerable = run_of(api, "What is the boiling point of mercury?")["answer"]
    assert unanswerable["abstained"] and unanswerable["trace"] is None

    restrict(notes, "oslo", Audience())
    seen = api_as(django_user_model.objects.create_user("sam")).get(f"/api/v1/runs/{run['id']}/").json()
    assert "55" not in json.dumps(seen["answer"])
    api.delete(f"{NOTES}documents/{item(run, 'oslo')['document']}/")
    assert "55" not in json.dumps(api.get(f"/api/v1/runs/{run['id']}/").json()["answer"])


def test_what_the_model_cannot_do_is_quoted_with_the_cause(notes, api, owner, add, monkeypatch, tmp_path):
    add(notes, [{"source": "zh", "text": "办公室有九人。" + "The Tromsø office is small, and lies far north. " * 9}])
    assert "does not read this language" in " ".join(run_of(api, "办公室有九人吗？")["notices"])

    assert api.patch(NOTES, {"generator": str(tmp_path)}).status_code == 403
    assert api.patch(NOTES, {"methods": {"level": "both"}}).status_code == 400
    owner.is_staff = True
    owner.save()
    api.patch(NOTES, {"generator": str(tmp_path)})
    run = run_of(api)
    assert "could not be loaded" in run["notices"][0] and "55 people" in run["answer"]["text"]

    monkeypatch.setattr(
        "search.runs.generation_queue.write", lambda brief: GenerationResult("9000", (0.5,) * len(brief.passages))
    )
    run = run_of(api)
    assert "9000" not in run["answer"]["text"] and "No passage bears out" in run["notices"][0]
    assert (run["answer"]["trace"]["text"], run["answer"]["trace"]["used"]) == ("9000", False)


def test_an_evaluation_of_the_local_answerer_asks_the_generator(notes, monkeypatch):
    asked = []

    def write(request):
        asked.append(request.reader)
        return GenerationResult("55", (0.5,) * len(request.passages))

    monkeypatch.setattr("search.runs.generation_queue.write", write)
    query = Query("q", "How many people work in the Oslo office?", {"oslo": 1}, ("55",))
    outcome = evaluate(notes.live_index(), Configuration.parse("answerer=local,reader=fid"), [query])
    assert asked == ["fid"] and outcome.scores["Answer hit"] == [1]
