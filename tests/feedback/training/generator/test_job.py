"""From rewritten answers to a release, through the real job and gate."""

import pytest

from feedback.models import Release
from feedback.training import gate, registry
from feedback.training.generator import answers, info_rag
from feedback.training.generator.datasets import GeneratorDatasets
from search.inference import store
from search.pipeline.registry import Methods
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from search.runs import assembly
from tests.feedback.driving import edited, on, run_of
from tests.feedback.training.conftest import TOOLS, train  # noqa: F401

NOTES = "/api/v1/collections/notes/"


@pytest.fixture
def shop(make_collection):
    pages = [{"source": tool, "text": f"A {tool} costs {at + 5} dollars."} for at, tool in enumerate((*TOOLS, "broom"))]
    return make_collection(pages, public=True)


def asked(api, tool, **fields):
    return run_of(api, f"What does a {tool} cost?", limit=1, depth="fast", **fields)


def rewritten(api, run, text):
    return edited(api, run, {"op": "rewrite_sentence", "sentence": run["answer"]["sentences"][0]["id"], "text": text})


def test_both_learn_and_the_adapter_serves_only_while_its_documents_are_open(
    shop,
    api,
    api_as,
    member,
    train,  # noqa: F811
    monkeypatch,
):
    for at, tool in enumerate(TOOLS):
        rewritten(api, asked(api, tool), f"{at + 5}")  # the stock model adds the unit
    assert api.post(f"{NOTES}trainings/", {"parts": ["generator"]}).status_code == 400
    api.patch(NOTES, {"methods": {"answerer": "local", "level": "both", "tuning": "joint"}})
    assert train()["parts"][-1] == {"part": "generator", "fate": "too_little", "gain": None, "seconds": 0}

    monkeypatch.setattr(gate, "FEWEST_QUESTIONS", 8)
    monkeypatch.setattr("feedback.training.synthetic_queries.FOR_THE_GATE", 0)
    before, job = asked(api, "broom", learn=False), train()
    assert (job["verdict"], job["parts"][-1]["fate"]) == ("better", "used") and "members' corrections" in job["summary"]
    release = Release.objects.get(number=1)
    assert [part.name for part in registry.trained_parts(release.config)] == ["taught_encoder", "generator"]
    assert release.state == "waiting"  # since no answer was accepted
    api.post(f"{NOTES}releases/1/promote/")
    stranger = api_as(member("sam"))
    after = asked(stranger, "broom", learn=False)
    assert [each["answer"]["trace"]["text"] for each in (before, after)] == ["37 dollars", "37"]
    assert after["evidence"][0]["shares"]["dense"] != before["evidence"][0]["shares"]["dense"]

    learned = shop.documents.filter(pk__in=release.config.adapter.documents).exclude(source="broom").first()
    restrict(shop, learned.source, Audience())
    texts = [asked(each, "broom", learn=False)["answer"]["trace"]["text"] for each in (stranger, api)]
    assert texts == [before["answer"]["trace"]["text"], after["answer"]["trace"]["text"]]
    api.delete(f"{NOTES}documents/{learned.pk}/")
    assert asked(api, "broom", learn=False)["answer"]["trace"]["text"] == before["answer"]["trace"]["text"]
    for name in release.config.models:
        store.discard(name)


def test_a_teacher_that_changes_nothing_releases_nothing(shop, api, train, monkeypatch):  # noqa: F811
    for tool in TOOLS[:12]:
        edited(api, asked(api, tool), {"op": "rate", "value": 1})
    api.patch(NOTES, {"methods": {"level": "retriever"}})
    monkeypatch.setattr(gate, "FEWEST_QUESTIONS", 3)
    job = train()
    part = job["parts"][-1]
    assert (job["verdict"], job["release"], part["part"], part["fate"]) == (
        "no_gain",
        None,
        "taught_encoder",
        "no_gain",
    )
    assert part["gain"]["questions"] >= 3
    for name in store.kept():
        store.discard(name)


def test_which_answers_count(shop, api, api_as, member):
    reader, stranger = api_as(member("rita", shop)), api_as(member("sam"))
    rewritten(api, asked(api, "saw"), "7 dollars")
    rewritten(reader, asked(reader, "saw"), "nothing")
    edited(reader, asked(reader, "file"), {"op": "rate", "value": 1})
    rewritten(stranger, asked(stranger, "rake"), "spam")
    rewritten(api, asked(api, "awl", learn=False), "private")
    edited(api, rewritten(api, asked(api, "hoe"), "regretted"), {"op": "rate", "value": -1})
    api.post(f"/api/v1/runs/{rewritten(api, asked(api, 'axe'), 'undone')['id']}/undo/")
    seen = run_of(api, "What does a vice cost?", limit=2, depth="fast")
    others = edited(api, seen, on(seen, "vice", "exclude"), {"op": "pin", "passage": seen["evidence"][1]["passage"]})
    rewritten(api, others, "restricted")
    found = answers.load_answers(shop, 2**62, {shop.documents.get(source="vice").pk})
    assert {(each.good, each.bad, each.is_correction) for each in found} == {
        ("7 dollars", "A saw costs 7 dollars.", True),
        ("A file costs 10 dollars.", "", False),
    }


def test_a_key_sentence_that_recurs_in_its_excerpt_counts_once(make_collection, api):
    texts = {tool: f"Delivery takes a week. A {tool} costs 7 dollars." for tool in ("saw", "rake")}
    shop = make_collection([{"source": tool, "text": text} for tool, text in texts.items()])
    saw, rake = (asked(api, tool, style={"length": "long"}) for tool in texts)
    assert [run["answer"]["text"].count("7 dollars") for run in (saw, rake)] == [2, 2]
    edited(api, saw, {"op": "rate", "value": 1})
    rewritten(api, rake, "8 dollars")
    assert [each.good for each in answers.load_answers(shop, 2**62, set())] == ["8 dollars", texts["saw"]]


def test_retrobust_mixes_its_contexts_and_info_rag_needs_only_text(shop, add, monkeypatch):
    stories = (
        f"Mill {n} grinds the oats of the whole valley. Its wheel {n} was built by two sisters." for n in range(5)
    )
    add(shop, [{"source": text[:6], "text": text} for text in stories])
    stock = assembly.resources(shop.live_index())
    monkeypatch.setattr(GeneratorDatasets, "_train", lambda self, kind, method, reader, examples, *_: examples)
    wanted = [answers.Answered(f"What does a {tool} cost?", "x") for tool in TOOLS[:6]]
    examples = GeneratorDatasets(Methods(tuning="retrobust"), assembly.generator(shop), stock, "").adapt(
        wanted, 600, lambda _: None
    )
    holding = [f"A {tool} " in each["passages"][0] for tool, each in zip(TOOLS, examples, strict=False)]
    assert holding == [True, False, False] * 2
    made = info_rag.make_refinements(stock.corpus, 100)
    assert [each.task for each in made] == list(info_rag.MIX)
    assert [f"{each.prefix} {each.target}" in each.context for each in made if each.task != "correct"] == [
        True,
        False,
        False,
    ]
