from search.inference.chat.server import Server
from search.runs import language_model
from tests.feedback.driving import STAFF, edited, events, item, kept, on, order, run_of, undone
from tests.search.inference.chat.scripted import ScriptedServer
from tests.search.samples import CHINESE, OFFICES


def texts(run):
    return [step["text"] for step in run["plan"]]


def test_plan_edits_compose_and_search_only_what_is_new(offices, api, monkeypatch):
    from search.pipeline.retrieve.retrievers import HybridRetriever

    run, searched, retrieve = run_of(api), [], HybridRetriever.retrieve
    monkeypatch.setattr(
        HybridRetriever, "retrieve", lambda self, q, *rest: searched.append(q) or retrieve(self, q, *rest)
    )
    child = edited(api, run, {"op": "add_subquery", "text": "How many days of paid holiday?"})
    assert "55 people" in child["answer"]["text"] and "27 days" in child["answer"]["text"]
    assert "27 days" in edited(api, child, on(run, "oslo", "pin"))["answer"]["text"]
    child = edited(api, child, {"op": "move_subquery", "subquery": "q2", "position": 0})
    assert texts(child) == ["How many days of paid holiday?", STAFF]
    assert searched == ["How many days of paid holiday?"]
    child = edited(
        api,
        child,
        {"op": "remove_subquery", "subquery": "q2"},
        {"op": "rewrite_subquery", "subquery": "q1", "text": "Who founded Nordlys Tools?"},
        {"op": "answer_subquery", "subquery": "q1", "text": "Ingrid Halvorsen"},
        {"op": "add_subquery", "text": "Where was #1 born?"},
    )
    assert "Narvik" in child["answer"]["text"]
    assert searched[-1] == "Where was Ingrid Halvorsen born?"
    assert api.get(f"/api/v1/runs/{run['id']}/").json() == run


def test_evidence_edits_change_what_the_answer_reads(offices, api):
    run = run_of(api, depth="deep", limit=4)
    assert "55 people" in run["answer"]["text"]
    child = edited(api, run, on(run, "oslo", "exclude"))
    assert (child["parent"], child["reused"], child["depth"], child["limit"]) == (run["id"], ["plan"], "deep", 4)
    assert "oslo" not in order(child) and "55" not in child["answer"]["text"]
    child = edited(api, child, on(run, "leave", "pin"))
    assert kept(child)[0] == "leave" and "oslo" not in order(child)
    assert any(s["text"] in OFFICES[2]["text"] for s in child["answer"]["sentences"])

    assert order(edited(api, run, on(run, "history", "move_passage", position=1)))[1] == "history"
    assert kept(edited(api, run, {"op": "cut", "position": 3})) == order(run)[:3]
    assert edited(api, run, {"op": "cut", "position": 0})["answer"]["abstained"]
    assert order(edited(api, run, {"op": "filter", "after": "1 January 2022"})) == ["bergen"]
    graded = edited(api, run, on(run, "oslo", "label", grade=2))
    assert item(graded, "bergen")["shares"]["grades"] > 0 > item(graded, "leave")["shares"]["grades"]


def test_a_users_sentence_is_marked_and_outlives_later_edits(offices, api):
    run = run_of(api)
    sentence = next(s for s in run["answer"]["sentences"] if "55" in s["text"])
    child = edited(api, run, {"op": "rewrite_sentence", "sentence": sentence["id"], "text": "It employs <b>56</b>."})
    own = {"id": sentence["id"], "text": "It employs <b>56</b>.", "origin": "user", "citations": []}
    assert own.items() <= child["answer"]["sentences"][0].items() and "55" not in child["answer"]["text"]
    assert child["reused"] == ["plan", "evidence", "answer"]
    later = edited(api, child, on(run, "oslo", "exclude"), {"op": "style", "length": "short"})
    assert [s["text"] for s in later["answer"]["sentences"] if s["origin"] == "user"] == [own["text"]]
    flagged = edited(api, run, {"op": "flag_sentence", "sentence": sentence["id"]})["answer"]
    assert "55" not in flagged["text"] and sentence["id"] not in [s["id"] for s in flagged["sentences"]]
    assert "language model" in edited(api, run, {"op": "style", "language": "French"})["notices"][0]


def test_an_invalid_edit_names_its_field_and_applies_nothing(offices, api):
    run = run_of(api)
    good, passage = on(run, "oslo", "pin"), run["evidence"][0]["passage"]
    for field, bad in [
        ("grade", {"op": "label", "passage": passage, "grade": 7}),
        ("grade", {"op": "label", "passage": passage, "grade": True}),
        ("grade", {"op": "label", "passage": passage}),
        ("passage", {"op": "pin", "passage": 10**9}),
        ("passage", {"op": "pin", "passage": 10**30}),
        ("op", {"op": "explode"}),
        ("op", "pin"),
        ("weight", {"op": "pin", "passage": passage, "weight": 2}),
        ("position", {"op": "move_passage", "passage": passage, "position": 99}),
        ("position", {"op": "cut", "position": -1}),
        ("subquery", {"op": "remove_subquery", "subquery": "q1"}),
        ("text", {"op": "add_subquery", "text": " \x00 "}),
        ("sentence", {"op": "flag_sentence", "sentence": "s99"}),
        ("after", {"op": "filter", "after": "2024-01-01", "before": "2020-01-01"}),
        ("length", {"op": "style", "length": "epic"}),
        ("value", {"op": "rate", "value": 0}),
        ("edit", {"op": "undo", "edit": "nope"}),
    ]:
        reply = api.post(f"/api/v1/runs/{run['id']}/edits/", {"edits": [good, bad]})
        assert (reply.status_code, list(reply.json())) == (400, [f"edits.1.{field}"])
    assert list(api.post(f"/api/v1/runs/{run['id']}/edits/", {"edits": []}).json()) == ["edits"]
    assert (offices.runs.count(), events(api)) == (1, [])


def test_a_passage_of_another_collection_cannot_be_pinned(offices, make_collection, member, api):
    secret = make_collection(OFFICES[:1], slug="secret", owner=member("sam")).live_index().passages.get()
    reply = api.post(f"/api/v1/runs/{run_of(api)['id']}/edits/", {"edits": [{"op": "pin", "passage": secret.pk}]})
    assert reply.status_code == 400


def test_a_repeat_counts_once_until_it_is_undone(offices, api):
    run = run_of(api)
    child = edited(api, run, on(run, "oslo", "exclude"))
    assert edited(api, run, on(run, "oslo", "exclude")) == child and len(events(api)) == 1
    back = undone(api, child)
    assert (back["evidence"], back["answer"], back["edits"]) == (run["evidence"], run["answer"], [])
    assert api.post(f"/api/v1/runs/{back['id']}/undo/").status_code == 400
    assert edited(api, run, on(run, "oslo", "exclude"))["id"] != child["id"]
    assert [(e["kind"], e["retracted"]) for e in events(api)] == [
        ("exclude", False),
        ("undo", False),
        ("exclude", True),
    ]


def test_filters_and_style_carry_into_follow_ups_until_cleared(offices, api):
    run = run_of(api)
    edited(api, run, {"op": "filter", "exclude_sources": ["oslo"]}, {"op": "style", "format": "bullets"})
    follow_up = run_of(api, "What does the canteen serve?", session=run["session"])
    assert (follow_up["filters"], follow_up["style"]) == ({"exclude_sources": ["oslo"]}, {"format": "bullets"})
    assert "oslo" not in order(follow_up) and follow_up["answer"]["text"].startswith("- ")
    cleared = run_of(api, "Where do visitors park?", session=run["session"], filters={}, style={})
    assert (cleared["filters"], cleared["style"], order(cleared)[0]) == ({}, {}, "oslo")
    assert run_of(api)["filters"] == {}


def test_correcting_an_earlier_turn_does_not_rewind_the_session(offices, api):
    first = run_of(api, session="s")
    second = run_of(api, "Who founded Nordlys Tools?", session="s")
    edited(api, first, {"op": "rate", "value": 1})
    assert texts(run_of(api, "Tell me more", session="s")) == texts(second)


def test_another_persons_edit_is_their_own_version(offices, api, api_as, member):
    run, rita = run_of(api, session="mine"), api_as(member("rita"))
    child = edited(rita, run, {"op": "filter", "sources": ["leave"]})
    assert child["session"] != "mine"
    assert [v["id"] for v in api.get(f"/api/v1/runs/{run['id']}/versions/").json()] == [run["id"]]
    offices.public = False
    offices.save()
    for route in ("explanation/", "versions/", "changes/", "offers/", "missing/?q=a"):
        assert rita.get(f"/api/v1/runs/{child['id']}/{route}").status_code == 404
    assert rita.post(f"/api/v1/runs/{child['id']}/undo/").status_code == 404


def test_the_run_explains_itself(offices, api):
    run = run_of(api, limit=2, filters={"exclude_sources": ["leave"]})
    explained = api.get(f"/api/v1/runs/{run['id']}/explanation/").json()
    best = explained["evidence"][0]
    assert {"Oslo", "office", "people"} <= set(best["matched"]) and best["shares"].keys() >= {"keyword", "dense"}
    assert abs(sum(best["shares"].values()) - run["evidence"][0]["score"]) < 1e-6
    assert (explained["prompt"], explained["blame"]) == (None, None)

    traces = api.get(f"/api/v1/runs/{run['id']}/missing/", {"q": "Ingrid Halvorsen Narvik harbour March"}).json()
    assert api.get(f"/api/v1/runs/{run['id']}/missing/", {"q": "zebra xylophone"}).json() == []
    steps = {trace["source"]: trace["step"] for trace in traces}
    assert (steps["history"], steps["leave"], steps["oslo"]) == ("ranked_low", "filtered", "cited")
    child = edited(api, run, {"op": "pin", "passage": traces[0]["passage"]})
    changes = api.get(f"/api/v1/runs/{child['id']}/changes/").json()
    assert [(s["before"], s["after"], s["kept"]) for s in changes["evidence"] if s["source"] == "history"] == [
        (None, 0, True)
    ]
    assert api.get(f"/api/v1/runs/{child['id']}/explanation/").json()["blame"] == "evidence"


def test_a_language_model_is_told_the_edits_and_not_asked_needlessly(offices, api):
    with ScriptedServer("The Oslo office employs 55 people [1].", "It employs 55 people [1].") as scripted:
        language_model.connect(Server("test-model", scripted.url))
        run = run_of(api, depth="fast")
        rated = edited(api, run, {"op": "rate", "value": 1})
        assert rated["answer"] == run["answer"] and len(scripted.requests) == 1
        styled = edited(api, rated, {"op": "style", "length": "short", "instruction": "No adjectives."})
        prompt = api.get(f"/api/v1/runs/{styled['id']}/explanation/").json()["prompt"]
        assert prompt["user"] in scripted.requests[1].prompt and "No adjectives." in prompt["user"]
        assert undone(api, styled)["answer"] == run["answer"] and len(scripted.requests) == 2


def test_chinese_is_corrected_alike(make_collection, api):
    make_collection(CHINESE)
    run = run_of(api, "青山茶厂有多少员工？")
    assert "员工" in api.get(f"/api/v1/runs/{run['id']}/explanation/").json()["evidence"][0]["matched"]
    child = edited(api, run, {"op": "rewrite_subquery", "subquery": "q1", "text": "白鹭书店有多少员工？"})
    assert "八人" in child["answer"]["text"]
