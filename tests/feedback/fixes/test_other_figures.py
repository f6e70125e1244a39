"""A written answer that gives another figure than its source."""

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from feedback.fixes import other_figures
from search.models import Role, Run
from search.pages.presenters.runs import Turn
from tests.feedback.driving import edited, run_of, undone
from tests.feedback.fixes.driving import answer, corrected, written
from whetstone.integrations.answer_markdown import Writer

OLD = "The on-call stipend amount is $2000 per fiscal quarter."
STIPEND = f"{OLD} It is prorated for 3 months of leave. A second rotation adds nothing."
ASKED, NEW = "How much is the on-call stipend?", "It is now $2500 per quarter."
BESIDE = "When is the on-call stipend amount set?"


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
    return f"A source quoted here has $2000, but the verified answer of {timezone.localdate()} to “{ASKED}” is: {text}"


def notices_now(api, run):
    return api.get(f"/api/v1/runs/{run['id']}/").json()["notices"]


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


def test_a_copied_answer_and_an_earlier_turn_show_it(rules, api):
    written(api, NEW, "stipend", question=ASKED)
    run = run_of(api, BESIDE)
    assert Turn(Run.objects.get(pk=run["id"])).plain.startswith(f"{notice()}\n\n")
    following = run_of(api, "What colour is the pager?", session=run["session"])
    browser = Client()
    browser.force_login(rules.owner)
    assert notice() in browser.get(f"/runs/{following['id']}/").text


def test_it_stays_when_the_fix_was_not_what_was_asked(api, rita):
    written(api, NEW, "stipend", question=ASKED)
    rejected = edited(rita, run_of(rita, ASKED), {"op": "reject_fix"})
    assert "$2000" in rejected["answer"]["text"] and rejected["notices"] == [notice()]


def test_a_long_answer_is_shown_from_its_figure_and_without_markup(api, rita):
    written(api, "The board has met about this. " * 12 + "It is **now** $2500 per quarter.", "stipend", question=ASKED)
    assert run_of(rita, BESIDE)["notices"] == [notice(f"… {NEW}")]


def test_it_goes_with_the_fact_into_other_documents_and_not_with_the_figure(make_collection, api):
    faq, laptops = "Engineers get an on-call stipend of $2000 each quarter.", "A new laptop may cost up to $2000."
    texts = {"stipend": STIPEND, "faq": faq, "laptops": laptops}
    make_collection([{"source": source, "text": text} for source, text in texts.items()])
    written(api, NEW, "stipend", question=ASKED)
    repeated = run_of(api, "What do engineers get each quarter?", filters={"sources": ["faq"]})
    unrelated = run_of(api, "How much may a new laptop cost?", filters={"sources": ["laptops"]})
    assert (repeated["answer"]["text"], repeated["notices"]) == (faq, [notice()])
    assert (unrelated["answer"]["text"], unrelated["notices"]) == (laptops, [])


def test_a_restricted_documents_answer_is_not_shown_beside_an_open_copy(
    make_collection, api, api_as, django_user_model
):
    collection = make_collection([{"source": "stipend", "text": STIPEND}, {"source": "faq", "text": f"Hello. {OLD}"}])
    user = django_user_model.objects.create_user("rita")
    collection.memberships.create(user=user, role=Role.READER)
    run = run_of(api, ASKED, filters={"sources": ["stipend"]})
    edited(api, run, {"op": "write_answer", "text": NEW, "passages": [run["evidence"][0]["passage"]]})
    earlier = run_of(api_as(user), BESIDE, filters={"sources": ["faq"]})
    api.post("/api/v1/collections/notes/restrictions/", {"source": "stipend", "users": []})
    assert earlier["notices"] == [notice()] and notices_now(api_as(user), earlier) == []


def test_more_fixes_take_no_more_queries(rules, api):
    run = Run.objects.get(pk=run_of(api, BESIDE)["id"])

    def viewed():
        with CaptureQueriesContext(connection) as queries:
            return len(other_figures.notices(run)), len(queries)

    written(api, NEW, "stipend", question=ASKED)
    viewed()
    shown, queries = viewed()
    written(api, "Leads get $3000.", "stipend", question="What stipend do team leads get?")
    written(api, "Interns get $500.", "stipend", question="What stipend do interns get?")
    viewed()
    assert shown == 1 and viewed() == (3, queries)
