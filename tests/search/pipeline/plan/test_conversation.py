import pytest

from search.core.question import Question, Turn
from search.pipeline.answer import summary
from search.pipeline.plan.rules import RulePlanner
from search.runs import assembly
from tests.search.samples import CHINESE, OFFICES

OSLO = Turn(*["When did the Oslo office open?"] * 2, "In 1998.", ("The Oslo office",))
DUCKS = Turn(*["On which continents are ducks found?"] * 2, "All but one.", ("Duck",))
FOUNDER = Turn(*["Who founded Nordlys Tools?"] * 2, "Nordlys Tools was founded by Ingrid Halvorsen.")
MEETING = Turn(*["When is the Bergen board meeting?"] * 2, "On Monday.")
SALES = Turn(*["What were sales in 2019?"] * 2, "High.")
TEA = Turn(*["青山茶厂的厂长是谁？"] * 2, "厂长是林秀兰。", ("青山茶厂",))

FOLLOW_UPS = {
    (OSLO, "What does its canteen serve?"): "What does Oslo's canteen serve?",
    (OSLO, "What about Bergen?"): "When did the Bergen office open?",
    (OSLO, "Where do visitors park?"): "Oslo Where do visitors park?",
    (OSLO, "How many days of holiday do staff get?"): "How many days of holiday do staff get?",
    (OSLO, "When did Bergen open and what does it serve?"): "When did Bergen open and what does it serve?",
    (OSLO, "Why?"): "Why? When did the Oslo office open?",
    (OSLO, "Tell me more"): "When did the Oslo office open?",
    (MEETING, "Where is it?"): "Where is Bergen board meeting?",
    (TEA, "详细说说"): "青山茶厂的厂长是谁？",
    (DUCKS, "What do they eat?"): "What do ducks eat?",
    (DUCKS, "And geese?"): "On which continents are geese found?",
    (FOUNDER, "Where was she born?"): "Where was Ingrid Halvorsen born?",
    (SALES, "and in 2020?"): "What were sales in 2020?",
    (TEA, "它有多少员工？"): "青山茶厂有多少员工？",
    (TEA, "现有员工多少人？"): "青山茶厂 现有员工多少人？",
    (TEA, "那白鹭书店呢？"): "白鹭书店的厂长是谁？",
    (TEA, "主要产品呢？"): "青山茶厂 主要产品",
    (TEA, "白鹭书店的读书会在什么时候？"): "白鹭书店的读书会在什么时候？",
}


def test_a_follow_up_borrows_its_subject_and_a_new_subject_borrows_nothing(make_collection):
    planner = RulePlanner(assembly.resources(make_collection([*OFFICES, *CHINESE], languages="english").live_index()))
    planned = {(turn, text): planner.plan(Question(text, history=(turn,))).standalone for turn, text in FOLLOW_UPS}
    assert {key[1]: value for key, value in planned.items()} == {key[1]: value for key, value in FOLLOW_UPS.items()}


def test_a_session_carries_the_subject_for_its_own_asker_only(make_collection, ask, django_user_model):
    collection = make_collection(OFFICES, public=True)
    first = ask(collection, "When did the Bergen office open?")
    assert "waffles" in ask(collection, "What does its canteen serve?", session=first.session).record.sentences[-1].text
    other = django_user_model.objects.create_user("otto")
    run = ask(collection, "What does its canteen serve?", user=other, session=first.session)
    assert run.previous is None and run.record.plan.standalone == "What does its canteen serve?"


@pytest.mark.parametrize(
    "question",
    [
        "Summarize the report",
        "Can you give me a short summary of a.pdf?",
        "tl;dr",
        "What is the duck page about?",
        "请总结一下这份报告",
        "这篇文章主要讲了什么？",
        "报告的主要内容是什么",
    ],
)
def test_requests_for_a_summary(question):
    assert summary.is_request(question)


@pytest.mark.parametrize(
    "question", ["Who wrote the Summary for Policymakers?", "What is the summary statistic used?", "年度总结是谁写的？"]
)
def test_questions_that_only_mention_one(question):
    assert not summary.is_request(question)
