import json

import pytest

from search.pipeline.multihop.comparisons import split_comparison
from tests.feedback.driving import edited, item, kept, on, run_of, undone
from tests.search.pipeline.multihop.firm import BORN, document


def found(run):
    return [step.get("found", {}).get("text") for step in run["plan"]]


def test_a_hop_follows_a_name_and_an_edited_answer_redoes_it(firm, api):
    run = run_of(api, BORN)
    first, second = run["plan"][:2]
    assert (first["found"]["text"], first["found"]["quote"]) == ("Maria Chen", "It is led by Maria Chen.")
    assert (second["kind"], second["text"], second["query"]) == ("bridge", f"#1: {BORN}", f"Maria Chen: {BORN}")
    assert "born in Lisbon" in run["answer"]["text"] and "led by Maria Chen" in run["answer"]["text"]
    assert all(sum(each["shares"].values()) == pytest.approx(each["score"]) for each in run["evidence"])

    child = edited(api, run, {"op": "answer_subquery", "subquery": "q1", "text": "Priya Nair"})
    assert "born in Kochi" in child["answer"]["text"] and "Maria Chen" not in child["answer"]["text"]
    back = undone(api, child)
    assert (back["plan"], back["answer"]["text"]) == (run["plan"], run["answer"]["text"])
    assert edited(api, run, {"op": "rate", "value": 1})["reused"] == ["plan", "evidence", "answer"]

    without = edited(api, run, on(run, "falcon", "exclude"))
    assert [step["text"] for step in without["plan"]] == [step["text"] for step in run["plan"]]
    assert (
        "falcon" not in kept(without)
        and without["plan"][0].get("found", {}).get("passage") != first["found"]["passage"]
    )


def test_hops_are_spent_only_where_they_are_needed(firm, api):
    assert len(run_of(api, "Where was Maria Chen born?")["plan"]) == 1
    assert len(run_of(api, BORN, depth="fast")["plan"]) == 1
    assert api.patch("/api/v1/collections/notes/", {"methods": {"chain": "off"}}).status_code == 200
    assert len(run_of(api, BORN)["plan"]) == 1


def test_a_question_that_has_a_mark_of_its_own_shows_no_unfilled_step(firm, api):
    run = run_of(api, "In which city was the #1 person who leads Project Falcon born?")
    assert len(run["plan"]) == 1


def test_a_question_with_a_missing_link_is_not_answered_about_someone_else(firm, api):
    assert len(run_of(api, "What is Maria Chen's salary?")["plan"]) == 1
    run = run_of(api, "In which city was the person who leads Project Condor born?")
    assert run["answer"]["confidence"] == "low" and "Project Condor" in run["notices"][0]


def test_undoing_an_exclusion_brings_the_hop_back(firm, api):
    run = run_of(api, BORN)
    excluded = edited(api, run, on(run, "falcon", "exclude"))
    again = edited(
        api, edited(api, excluded, {"op": "rate", "value": 1}), {"op": "undo", "edit": excluded["edits"][0]["id"]}
    )
    assert found(again)[0] == "Maria Chen"


def test_steps_that_a_user_writes_are_answered_in_the_order_of_their_needs(firm, api):
    steps = ["Who leads Project Heron?", "Where was #1 born?", "Which river does #2 lie on?"]
    run = edited(
        api,
        run_of(api, "canteen"),
        {"op": "rewrite_subquery", "subquery": "q1", "text": steps[0]},
        *({"op": "add_subquery", "text": text} for text in steps[1:]),
        {"op": "move_subquery", "subquery": "q3", "position": 0},
    )
    assert found(run) == [None, "Tomas Berg", "Uppsala"] and "river Fyris" in run["answer"]["text"]
    circle = edited(api, run, {"op": "rewrite_subquery", "subquery": "q1", "text": "Who lives near #3 or #9?"})
    assert "A search refers to #9, but no step before it has that number." in circle["notices"]


def test_a_changed_document_changes_the_chain_and_a_deleted_one_leaves_no_word(firm, api, add):
    run = run_of(api, BORN)
    add(
        firm,
        [document("falcon", "Project Falcon", "Project Falcon builds the billing engine. It is led by Priya Nair.")],
    )
    assert "Kochi" in run_of(api, BORN)["answer"]["text"]
    child = edited(api, run, {"op": "cut", "position": 4})
    assert found(child)[0] == "Priya Nair"
    assert api.delete(f"/api/v1/collections/notes/documents/{item(child, 'falcon')['document']}/").status_code == 204
    stored = firm.runs.get(pk=child["id"]).record_data
    assert "led by Priya" not in json.dumps(stored) and "Priya" not in json.dumps([stored["plan"], stored["searches"]])


def test_a_comparison_gets_a_search_and_a_sentence_for_each_side(firm, api):
    run = run_of(api, "Who joined first, Maria Chen or Tomas Berg?")
    assert [step.get("kind") for step in run["plan"]] == [None, "side", "side"]
    assert "2015" in run["answer"]["text"] and "2019" in run["answer"]["text"] and not run["conflicts"]


def test_chinese_hops_need_no_capitals(make_collection, api):
    facts = {
        "项目": "猎鹰项目负责开发计费系统，负责人是陈明远。",
        "别的项目": "苍鹭项目负责开发手机应用，负责人是林晓雯。",
        "甲": "陈明远出生于杭州，喜欢拉大提琴。",
        "乙": "林晓雯出生于成都，喜欢打鼓。",
        "丙": "王大勇出生于西安，喜欢吹笛子。",
        "食堂": "食堂在工作日供应素食午餐。",
    }
    make_collection([{"source": source, "text": text} for source, text in facts.items()])
    run = run_of(api, "猎鹰项目的负责人出生于哪座城市？")
    assert found(run)[0] == "陈明远" and "杭州" in run["answer"]["text"]
    assert run["plan"][1]["text"] == "#1：猎鹰项目的负责人出生于哪座城市？"


@pytest.mark.parametrize(
    ("question", "searches"),
    [
        ("Compare the basic plan and the team plan on price", ("the basic plan: price", "the team plan: price")),
        ("Postgres vs MySQL for analytics", ("Postgres: analytics", "MySQL: analytics")),
        ("Which is older, Lisbon or Uppsala?", ("Lisbon: older", "Uppsala: older")),
        ("Are Lisbon and Uppsala both old cities?", ("Lisbon: old cities", "Uppsala: old cities")),
        ("What is the difference between a formula and a cask?", ("a formula", "a cask")),
        ("比较基础版和团队版的价格", ("基础版：价格", "团队版：价格")),
        ("杭州和成都哪个更大？", ("杭州：哪个更大", "成都：哪个更大")),
        ("When did Lewis and Clark set out?", None),
        ("研究和开发的预算是多少？", None),
    ],
)
def test_comparisons_are_split(question, searches):
    split = split_comparison(question, [])
    assert (split and split.searches) == searches


def test_weak_evidence_is_searched_again_and_a_refusal_says_what_is_missing(firm, api):
    run = run_of(api, "Where are the bicyles prked?")
    assert run["plan"][1] == {"id": "q2", "text": "Where are the bicycles parked?", "kind": "rewrite"}
    assert run["strength"] == "weak" and "basement" in run["answer"]["text"]
    refused = run_of(api, "How deep is the Mariana Trench?")
    assert refused["answer"]["abstained"] and refused["answer"]["missing"] == ["deep", "Mariana Trench"]
    assert len(refused["plan"]) == 1
