import pytest

from search.core.conversation import own_words
from search.core.question import Turn
from search.pipeline.answer import summary
from search.pipeline.plan.conversation import follow_up_plan
from tests.search.samples import CHINESE, OFFICES

SHOP = [
    {
        "source": "stapler",
        "title": "Electric stapler",
        "text": "The electric stapler binds forty sheets. It is sold in Germany and Austria. The price is 49 euros.",
    },
    {
        "source": "lamp",
        "title": "Desk lamp",
        "text": "The desk lamp has a warm light. It is sold in Spain. The price is 25 euros.",
    },
    {"source": "germany", "title": "Shipping", "text": "Shipping to Germany costs 6 euros and takes three days."},
]


@pytest.mark.parametrize(
    ("documents", "pairs"),
    [
        (
            [*OFFICES, *SHOP],
            [
                ("Is the electric stapler sold in Germany?", "How much does it cost?", "stapler", "49 euros"),
                ("Where is the desk lamp sold?", "and the price?", "lamp", "25 euros"),
                ("When did the Bergen office open?", "What does its canteen serve?", "bergen", "waffles"),
                ("When did the Oslo office open?", "What about Bergen?", "bergen", "2011"),
                ("Who founded Nordlys Tools?", "Where was she born?", "history", "Narvik"),
            ],
        ),
        (
            CHINESE,
            [
                ("青山茶厂的厂长是谁？", "它有多少员工？", "青山", "一百二十人"),
                ("白鹭书店开在哪里？", "它有多少员工？", "白鹭", "八人"),
            ],
        ),
    ],
    ids=["en", "zh"],
)
def test_a_follow_up_is_searched_for_as_typed_after_its_context(make_collection, ask, documents, pairs):
    collection = make_collection(documents)
    for first, second, source, words in pairs:
        record = ask(collection, second, follows=ask(collection, first)).record
        assert (record.plan.context, record.plan.standalone) == (first, f"{first} ↳ {second}")
        assert record.evidence[0].passage.source == source and words in record.answer, second


def test_a_change_of_subject_leaves_the_earlier_one_behind(make_collection, ask):
    collection = make_collection([*OFFICES, *SHOP])
    first = ask(collection, "Is the electric stapler sold in Germany?")
    record = ask(collection, "How many days of paid holiday do staff get each year?", follows=first).record
    assert not record.plan.context and record.sentences[0].text == "Staff get 27 days of paid holiday each year."
    assert ask(collection, "Who painted the ceiling of the Sistine Chapel?", follows=first).record.abstained


def test_the_context_makes_no_answer_sure(make_collection, ask):
    collection = make_collection(
        [*OFFICES, {"source": "kb", "text": "Error KB-4417 is fixed by restarting the printer."}]
    )
    first = ask(collection, "How do I fix error KB-4417?")
    for question in ("Is it raining in Tokyo?", "and how do I bake bread?", "thanks", "How do I fix error KB-4418?"):
        assert ask(collection, question, follows=first).record.confidence == "low", question


def test_a_repeated_follow_up_gets_the_same_answer(make_collection, ask):
    collection = make_collection(OFFICES)
    once = ask(collection, "When do they expire?", follows=ask(collection, "How many holiday days do staff get?"))
    assert once.record.answer.startswith("Unused days expire")
    assert ask(collection, "When do they expire?", follows=once).record.answer == once.record.answer


def test_a_long_thread_keeps_its_first_words_and_its_last_question():
    turn = Turn("Is the electric stapler sold in Germany?", "Is the electric stapler sold in Germany?", "")
    for number in range(60):
        plan = follow_up_plan(f"And in shop {number}?", turn)
        turn = Turn(f"And in shop {number}?", plan.standalone, "")
    assert plan.context.startswith("Is the electric stapler") and plan.context.endswith("And in shop 58?")
    assert len(plan.context) < 400 and own_words(plan.standalone) == "And in shop 59?"


def test_a_session_carries_the_subject_for_its_own_asker_only(make_collection, ask, django_user_model):
    collection = make_collection(OFFICES, public=True)
    first = ask(collection, "When did the Bergen office open?")
    assert "waffles" in ask(collection, "What does its canteen serve?", session=first.session).record.answer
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
