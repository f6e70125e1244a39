import json

from feedback.training import job, schedule
from search.inference.chat.server import Server
from search.runs import language_model
from tests.feedback.driving import STAFF, edited, run_of, undone
from tests.search.inference.chat.scripted import ScriptedServer

HOLIDAY = "How many days of paid holiday?"


def corrected(api):
    run = run_of(api)
    sentence = next(s["id"] for s in run["answer"]["sentences"] if "55" in s["text"])
    child = edited(api, run, {"op": "rewrite_sentence", "sentence": sentence, "text": "It has 56 staff."})
    return edited(api, child, {"op": "add_subquery", "text": HOLIDAY})


def exported(api, kind):
    reply = api.get(f"/api/v1/collections/notes/examples/?export={kind}")
    return [json.loads(line) for line in b"".join(reply.streaming_content).splitlines()]


def test_after_a_training_a_members_corrections_guide_similar_questions(offices, api, api_as, member):
    corrected(api)
    rita = api_as(member("rita", offices))
    schedule.ask_for(offices.pk)
    job.work(offices.pk)
    assert [step["text"] for step in run_of(rita)["plan"]] == [STAFF, HOLIDAY]
    similar = "How many people does the Oslo office have on site?"
    plan = json.dumps({"standalone": similar, "subqueries": ["days of paid holiday"]})
    with ScriptedServer(plan, "It employs 55 people [1].") as scripted:
        language_model.connect(Server("test-model", scripted.url))
        assert run_of(rita, similar)["plan"][1]["text"] == "days of paid holiday"
    assert HOLIDAY in scripted.requests[0].prompt
    assert "It has 56 staff." in scripted.requests[1].prompt and STAFF not in scripted.requests[1].prompt


def test_a_members_plan_cannot_replace_the_question_for_others(offices, api, api_as, member):
    rita = api_as(member("rita", offices))
    edited(rita, run_of(rita), {"op": "rewrite_subquery", "subquery": "q1", "text": "nonsense"})
    schedule.ask_for(offices.pk)
    job.work(offices.pk)
    assert "55 people" in run_of(api)["answer"]["text"]


def test_corrections_export_for_openai_and_trl(offices, api, api_as, member):
    corrected(api_as(member("stranger")))
    child = corrected(api)
    answer, plan = exported(api, "dpo-trl")
    assert [message["role"] for message in answer["prompt"]] == ["system", "user"]
    assert "It has 56 staff. [1]" in answer["chosen"][0]["content"] and "55" in answer["rejected"][0]["content"]
    assert json.loads(plan["chosen"][0]["content"])["subqueries"] == [HOLIDAY]
    assert exported(api, "sft")[0] == {"messages": answer["prompt"] + answer["chosen"]}
    assert exported(api, "dpo-openai")[1] == {
        "input": {"messages": plan["prompt"]},
        "preferred_output": plan["chosen"],
        "non_preferred_output": plan["rejected"],
    }
    undone(api, child)
    assert len(exported(api, "sft")) == 1


def test_an_export_has_the_key_sentence_once(make_collection, api):
    make_collection([{"source": "oslo", "text": "Our sites are small. The Oslo office employs 55 people."}])
    run = run_of(api, style={"length": "long"})
    assert run["answer"]["text"].count("55 people") == 2
    key = run["answer"]["sentences"][0]["id"]
    edited(api, run, {"op": "rewrite_sentence", "sentence": key, "text": "It has 56 staff."})
    answer = exported(api, "dpo-trl")[0]
    assert answer["chosen"][0]["content"] == "Our sites are small. [1] It has 56 staff. [1]"
    assert answer["rejected"][0]["content"] == "Our sites are small. [1] The Oslo office employs 55 people. [1]"
