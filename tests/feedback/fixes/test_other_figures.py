"""A written answer that gives another figure than its source."""

import pytest
from django.test import Client
from django.utils import timezone

from feedback.fixes.other_figures import replaced_figures
from search.index.corpus import PostgresCorpus
from search.models import Role, Run
from tests.feedback.driving import edited, run_of, undone
from tests.feedback.fixes.driving import answer, corrected, written
from whetstone.integrations.answer_markdown import Writer

OLD = "The on-call stipend amount is $2000 per fiscal quarter."
STIPEND = f"{OLD} It is prorated for 3 months of leave. A second rotation adds nothing."
ASKED, NEW = "How much is the on-call stipend?", "It is now $2500 per quarter."
BESIDE = "When is the on-call stipend amount set?"
REFUNDS = "报销单须在30天内提交。主管须在3个工作日内完成审批。逾期30天的不再受理。"


@pytest.fixture
def rules(make_collection):
    documents = [{"source": "stipend", "text": STIPEND}, {"source": "pager", "text": "The on-call pager is red."}]
    return make_collection(documents)


@pytest.fixture
def rita(rules, api_as, django_user_model):
    user = django_user_model.objects.create_user("rita")
    rules.memberships.create(user=user, role=Role.READER)
    return api_as(user)


def notice(text=NEW):
    return f"On {timezone.localdate()}, “{ASKED}” was answered with another figure than this source has: {text}"


def notices_now(api, run):
    return api.get(f"/api/v1/runs/{run['id']}/").json()["notices"]


@pytest.mark.parametrize(
    ("text", "question", "written_answer", "lines"),
    [
        pytest.param(STIPEND, ASKED, NEW, [OLD], id="the same unit"),
        pytest.param(STIPEND, ASKED, "It went up to 2500.", [OLD], id="no unit"),
        pytest.param(STIPEND, ASKED, "It went from $2000 to $2500.", [OLD], id="both figures"),
        pytest.param(STIPEND, ASKED, "You get $2,000 a quarter.", [], id="the same figure"),
        pytest.param(STIPEND, ASKED, "It is paid within 10 days.", [], id="another unit"),
        pytest.param(STIPEND, "Who pays the stipend?", "Ask Kim on 4411.", [], id="no figure asked for"),
        pytest.param("Due on 1 March. Use a pen.", "when is it due", "By 15 April.", ["Due on 1 March."], id="date"),
        pytest.param(
            REFUNDS,
            "报销单多少天内提交",
            "现在改为45天。",
            ["报销单须在30天内提交。", "逾期30天的不再受理。"],
            id="twice",
        ),
    ],
)
def test_replaced_figures(make_collection, text, question, written_answer, lines):
    index = make_collection([{"source": "rules", "text": text}]).live_index()
    [passage] = PostgresCorpus(index).passages(list(index.passages.values_list("pk", flat=True)))
    assert list(replaced_figures(question, written_answer, passage, text)) == lines


def test_an_answer_with_the_old_figure_shows_the_new_one_for_as_long_as_the_fix_stands(api, rita):
    earlier = run_of(rita, BESIDE)
    fixed = written(api, NEW, "stipend", question=ASKED)
    run = run_of(rita, BESIDE)
    assert run["answer"]["text"].startswith(OLD) and run["notices"] == notices_now(rita, earlier) == [notice()]
    assert run_of(rita, ASKED)["notices"] == run_of(rita, "What colour is the pager?")["notices"] == []
    undone(api, fixed)
    assert notices_now(rita, run) == []


def test_the_page_shows_it_as_text(rules, api):
    written(api, "It is <b>$2500</b>.", "stipend", question=ASKED)
    browser = Client()
    browser.force_login(rules.owner)
    page = browser.get(f"/runs/{run_of(api, BESIDE)['id']}/").content.decode()
    assert notice("It is &lt;b&gt;$2500&lt;/b&gt;.") in page


def test_a_chat_reply_shows_it(rules, api):
    written(api, "It is now 2500.", "stipend", question=ASKED)
    run = Run.objects.get(pk=run_of(api, BESIDE)["id"])
    assert notice("It is now 2500.") in Writer("http://site").more(run).replace("\\", "")


def test_a_verified_quote_of_the_old_figure_shows_it_too(api, rita):
    corrected(api, "verify", "stipend", BESIDE, quote=OLD)
    written(api, NEW, "stipend", question=ASKED)
    run = run_of(rita, BESIDE)
    assert run["answer"]["verified"]["kind"] == "quote" and run["notices"] == [notice()]


def test_it_goes_when_the_sentence_is_rewritten(api, rita):
    written(api, NEW, "stipend", question=ASKED)
    run = run_of(rita, BESIDE)
    rewrite = {"op": "rewrite_sentence", "sentence": run["answer"]["sentences"][0]["id"], "text": "It is set in May."}
    assert run["notices"] and edited(rita, run, rewrite)["notices"] == []


def test_a_readers_own_figure_is_shown_to_nobody(api, rita):
    written(rita, NEW, "stipend", question=ASKED)
    assert notices_now(api, run_of(rita, BESIDE)) == []


def test_it_is_not_shown_if_it_draws_on_another_restricted_document(api, rita):
    written(api, NEW, "stipend", "pager", question=ASKED)
    earlier = run_of(rita, BESIDE)
    api.post("/api/v1/collections/notes/restrictions/", {"source": "pager", "users": []})
    assert earlier["notices"] == [notice()]
    assert notice() not in notices_now(rita, earlier) and run_of(rita, BESIDE)["notices"] == []


def test_an_added_case_leaves_the_sources_own_answer_sure(make_collection, api):
    make_collection([{"source": "hotels", "text": "The hotel limit is $150 per night for domestic trips."}])
    written(api, "Abroad you may spend $250.", "hotels", question="What is the hotel limit per night?")
    domestic = answer(api, "What is the hotel limit per night for domestic trips?")
    assert "$150" in domestic["text"] and domestic["confidence"] == "high"
