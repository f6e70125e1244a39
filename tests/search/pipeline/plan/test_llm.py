import json
from dataclasses import replace

import pytest

from search.core.question import Question, Turn
from search.inference.chat.tokens import estimate
from search.messages import Problem
from search.pipeline.plan.llm import ModelPlanner

COMPARE = "Which is taller, the Eiffel Tower or the Shard?"
PARTS = ["Eiffel Tower height", "How tall is the Shard?"]
HISTORY = (Turn("Who designed it?", "Who designed the Eiffel Tower?", "Gustave Eiffel's company designed it."),)


def reply(standalone="", subqueries=(), summary=False):
    return json.dumps({"standalone": standalone, "subqueries": subqueries, "summary": summary}, ensure_ascii=False)


def searches(server, text, **fields):
    return [subquery.text for subquery in ModelPlanner(server).plan(Question(text, **fields)).subqueries]


@pytest.mark.parametrize(
    "form",
    [
        "%s",
        "```json\n%s\n```",
        "Here is {the} plan:\n```\n%s\n```\nEnjoy.",
        "<think>DECOY</think>%s",
        "DECOY</think>%s",
    ],
)
def test_finds_the_plan_in_fences_and_after_reasoning(scripted, server, form):
    scripted.add(form.replace("DECOY", reply(subqueries=["Shard tower"])) % reply("Reworded", PARTS))
    assert searches(server, COMPARE) == [COMPARE, *PARTS]


def test_keeps_at_most_four_and_one_when_fast(scripted, server):
    scripted.default = reply(subqueries=["Eiffel Tower", "the Eiffel tower", "Shard", "Shard taller", "Eiffel taller"])
    assert searches(server, COMPARE) == [COMPARE, "Eiffel Tower", "Shard", "Shard taller"]
    assert searches(server, COMPARE, depth="fast") == [COMPARE]


def test_discards_junk_subqueries(scripted, server):
    junk = ["...", "", 7, None, "banana bread recipe", "埃菲尔铁塔 Eiffel Tower", "Eiffel Tower 1925", "Shard " * 99]
    scripted.add(reply(subqueries=[*junk, {"query": PARTS[0]}]))
    assert searches(server, COMPARE) == [COMPARE, PARTS[0]]


@pytest.mark.parametrize("junk", ["The Shard is taller.", '{"standalone": "cut', '{"answer": 1}', "[]", '{"a":' * 2000])
def test_a_reply_with_no_plan_is_a_problem(scripted, server, junk):
    scripted.add(junk)
    with pytest.raises(Problem, match="no usable search plan"):
        searches(server, COMPARE)


def test_rewrites_a_follow_up(scripted, server):
    scripted.add(reply("When was the Eiffel Tower built?"))
    plan = ModelPlanner(server).plan(Question("When was it built?", history=HISTORY))
    assert plan.standalone == plan.subqueries[0].text == "When was the Eiffel Tower built?"
    assert HISTORY[0].standalone in scripted.requests[0].prompt


def test_rewrites_a_chinese_follow_up(scripted, server):
    scripted.add(reply("长城有多长？"))
    history = (Turn("长城在哪里？", "长城在哪里？", "长城在中国北方。"),)
    assert searches(server, "它有多长？", history=history) == ["长城有多长？"]


@pytest.mark.parametrize(
    "rewrite",
    [
        "",
        "Who designed the Eiffel Tower?",
        "When was it built?",
        "When was the Colosseum built?",
        "The Eiffel Tower was built in 1889.",
        "埃菲尔铁塔是什么时候建成的？",
    ],
)
def test_a_rewrite_that_loses_or_invents_the_subject_is_a_problem(scripted, server, rewrite):
    scripted.add(reply(rewrite))
    with pytest.raises(Problem):
        searches(server, "When was it built?", history=HISTORY)


def test_a_new_subject_keeps_the_users_words(scripted, server):
    scripted.add(reply("Where is the Shard located?", ["Who designed the Eiffel Tower?"]))
    assert searches(server, "Where is the Shard?", history=HISTORY) == ["Where is the Shard?"]


@pytest.mark.parametrize(
    ("text", "summary"), [("Summarise the report", True), ("总结这份报告", True), (COMPARE, False)]
)
def test_marks_a_summary_only_if_the_question_could_be_one(scripted, server, text, summary):
    scripted.add(reply(summary=True))
    assert ModelPlanner(server).plan(Question(text)).summary is summary


def test_history_is_budgeted_to_the_context(scripted, server):
    scripted.add(reply(COMPARE))
    history = tuple(Turn("", f"Question {n}", "A long answer. " * 500) for n in range(20))
    searches(replace(server, context=800), COMPARE, history=history)
    request = scripted.requests[0]
    assert estimate(request.prompt) + request.body["max_tokens"] <= 800
    assert "Question 19" in request.prompt
