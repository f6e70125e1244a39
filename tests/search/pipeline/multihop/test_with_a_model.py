import json
import math

import pytest

from search.core.answer import UNSUPPORTED
from search.inference.chat.server import Server
from search.runs import language_model
from tests.feedback.driving import edited, item, kept, run_of
from tests.search.inference.chat.scripted import Error, Raw, ScriptedServer
from tests.search.pipeline.multihop.firm import BORN

LEADS = "Who leads Project Falcon?"


@pytest.fixture
def model(firm, api):
    """Each kind of request has its own queue of replies. A request that has none fails."""
    kinds = {"plan": "You plan", "chain": "You break", "read": "Copy from", "reword": "You reword"}
    kinds |= {"answer": "You answer", "recall": "Answer from your own"}

    def play(request):
        kind = next(name for name, opening in kinds.items() if request.prompt.startswith(opening))
        connect.asked.setdefault(kind, []).append(request)
        if kind == "plan":
            return json.dumps({"subqueries": connect.replies.get("subqueries", [])})
        return connect.replies[kind].pop(0) if connect.replies.get(kind) else Error(500)

    def connect(methods=None, **replies):
        connect.replies, connect.asked = replies, {}
        assert api.patch("/api/v1/collections/notes/", {"methods": methods or {}}).status_code == 200
        return connect.asked

    with ScriptedServer(default=play) as scripted:
        language_model.connect(Server("test-model", scripted.url))
        yield connect


def chain(*steps):
    return json.dumps({"steps": [{"search": search, "answer": answer} for search, answer in steps]})


def checks(run):
    return [(step["found"]["check"], step["found"]["text"]) for step in run["plan"] if "found" in step]


def test_a_wrong_step_is_corrected_replanned_traced_and_open_to_an_edit(model, api):
    asked = model(
        chain=[
            chain((LEADS, "Tomas Berg"), ("Where was #1 born?", "Uppsala")),
            chain(("Where was Maria Chen born?", None)),
        ],
        read=["Maria Chen", "Lisbon"],
        answer=["Project Falcon is led by Maria Chen [1]. She was born in Lisbon [2]."],
    )
    run = run_of(api, BORN)
    assert [step["text"] for step in run["plan"]] == [BORN, LEADS, "Where was #2 born?"]
    assert checks(run) == [("corrected", "Maria Chen"), ("completed", "Lisbon")]
    assert run["plan"][1]["found"]["guess"] == "Tomas Berg" and "Answer: Maria Chen" in asked["chain"][1].prompt
    cited = [each["citations"][0]["passage"] for each in run["answer"]["sentences"]]
    assert cited == [item(run, source)["passage"] for source in ("falcon", "maria")]

    asked = model(read=["Kochi"], answer=["Priya Nair was born in Kochi [1]."])
    child = edited(api, run, {"op": "answer_subquery", "subquery": "q2", "text": "Priya Nair"})
    assert checks(child) == [("completed", "Kochi")] and child["answer"]["text"] == "Priya Nair was born in Kochi."
    assert asked.keys() == {"read", "answer"}


def test_a_plan_whose_searches_need_each_other_still_leads_to_the_chain(model, api):
    steps = chain((LEADS, "Maria Chen"), ("Where was #1 born?", "Lisbon"))
    model(subqueries=["person who leads Project Falcon"], chain=[steps], read=["Maria Chen", "Lisbon"])
    run = run_of(api, BORN)
    assert checks(run) == [("verified", "Maria Chen"), ("verified", "Lisbon")] and "maria" in kept(run)


def test_the_reader_is_held_to_the_passage_and_a_failed_chain_falls_back(model, api):
    model(chain=[chain((LEADS, "Maria Chen"), ("Where was #1 born?", "Atlantis"))], read=["Maria Chen", "Narnia"])
    assert checks(run_of(api, BORN)) == [("verified", "Maria Chen"), ("unconfirmed", "Atlantis")]
    model(chain=["I would rather not."], answer=["Maria Chen was born in Lisbon [2]."])
    run = run_of(api, BORN)
    assert checks(run)[0] == ("read", "Maria Chen") and "Lisbon" in run["answer"]["text"]
    (notice,) = run["notices"]
    assert notice.endswith(". The steps were found without the language model.")
    asked = model({"planner": "rules", "answerer": "extractive", "adaptive": "rowen", "memory": "on"})
    assert "Lisbon" in run_of(api, BORN)["answer"]["text"] and not asked


def test_weak_evidence_is_reworded_by_the_model(model, api):
    model(
        reword=['{"rewordings": ["Where are bicycles parked?"]}'], answer=["Bicycles are parked in the basement [1]."]
    )
    run = run_of(api, "where does my brompton go?")
    assert run["plan"][1]["kind"] == "rewrite" and run["answer"]["text"] == "Bicycles are parked in the basement."


def test_unsupported_and_contradicting_sentences_are_marked_or_dropped(model, api):
    reply = "Project Falcon is led by Maria Chen [1]. It has a budget of 9 million [1]."
    reply += " It does not build the billing engine [1]."
    model(answer=[reply])
    assert ["unsupported" in each for each in run_of(api, LEADS)["answer"]["sentences"]] == [False, True, True]
    model({"unsupported": "drop"}, answer=[reply])
    assert run_of(api, LEADS)["answer"]["text"] == "Project Falcon is led by Maria Chen."


def test_the_notice_of_unsupported_sentences_goes_once_they_are_corrected(model, api):
    model(answer=["Project Falcon is led by Maria Chen [1]. It has a budget of 9 million [1]."])
    run = run_of(api, LEADS)
    assert str(UNSUPPORTED) in run["notices"]
    rewrite = {"op": "rewrite_sentence", "sentence": run["answer"]["sentences"][1]["id"], "text": "It has no budget."}
    assert str(UNSUPPORTED) not in edited(api, run, rewrite)["notices"]


def with_odds(text, unsure):
    tokens = [{"token": f"{word} ", "logprob": math.log(0.1 if unsure in word else 0.9)} for word in text.split()]
    return Raw(json.dumps({"choices": [{"message": {"content": text}, "logprobs": {"content": tokens}}]}))


def test_flare_looks_up_an_unsure_sentence_without_its_unsure_words(model, api):
    lead = "Project Falcon is led by Maria Chen [1]."
    drafts = [
        with_odds(f"{lead} Bicycles are parked in the attic.", "attic"),
        with_odds(f"{lead} Bicycles are parked in the basement.", "?"),
    ]
    asked = model({"adaptive": "flare"}, answer=drafts)
    run = run_of(api, LEADS)
    assert asked["answer"][0].body["logprobs"] and "basement" in asked["answer"][1].prompt
    assert run["plan"][-1] == {"id": "q2", "text": "Bicycles are parked in the", "kind": "lookup"}
    assert (
        "parking" in kept(run) and run["answer"]["sentences"][1]["citations"] and "attic" not in run["answer"]["text"]
    )
    assert edited(api, run, {"op": "rate", "value": 1})["answer"] == run["answer"]

    model({"adaptive": "flare"}, answer=[Error(400, "logprobs is not supported"), lead])
    assert "no token probabilities" in run_of(api, LEADS)["notices"][0]


def test_rowen_tells_what_the_model_knew_and_documents_outrank_it(model, api):
    reworded = '{"rewordings": ["Who heads Project Falcon?"], "translation": "谁领导猎鹰项目？"}'
    for recalled, knowledge in (
        (["Maria Chen"] * 3, "known"),
        (["UNKNOWN", "Maria Chen", "Elon Musk"], "some_phrasings"),
        (["Elon Musk"] * 3, "needed_documents"),
    ):
        model(
            {"adaptive": "rowen", "memory": "on"},
            answer=["It is led by Maria Chen [1]."],
            reword=[reworded],
            recall=recalled,
        )
        answer = run_of(api, LEADS)["answer"]
        assert (answer["text"], answer["knowledge"], answer["from_memory"]) == (
            "It is led by Maria Chen.",
            knowledge,
            False,
        )


def test_an_answer_from_memory_must_be_allowed_consistent_and_labelled(model, api, client, owner):
    def ask(methods, *recalled):
        reworded = '{"rewordings": ["Which city is the capital of Peru?"], "translation": "秘鲁的首都是哪里？"}'
        model(methods | {"chain": "off"}, answer=["NO_ANSWER"], reword=[reworded], recall=list(recalled))
        return run_of(api, "What is the capital of Peru?")

    assert ask({}, "Lima", "Lima", "Lima")["answer"]["abstained"]
    assert ask({"memory": "on"}, "Lima", "Cusco", "Quito")["answer"]["abstained"]
    run = ask({"memory": "on"}, "Lima", "It is Lima.", "Lima")
    assert (run["answer"]["text"], run["answer"]["from_memory"]) == ("Lima", True)
    client.force_login(owner)
    assert "memory, not from your documents" in client.get(f"/runs/{run['id']}/").text
