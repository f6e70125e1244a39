"""What a search costs the database, and that its caches hide no change."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from rest_framework.test import APIRequestFactory

from feedback.models import Event
from search.api.runs import Runs
from search.collections import actions
from search.models import Restriction, Run
from tests.search.samples import OFFICES
from whetstone.accounts.actions import create_token
from whetstone.accounts.models import Token

URL = "/api/v1/runs/"
HOLIDAY = {"collection": "notes", "question": "How many days of paid holiday do staff get?"}


@pytest.fixture
def collection(make_collection):
    return make_collection(OFFICES)


@pytest.fixture
def unsent_reply(owner, collection):
    """As the server has it before it is closed."""
    headers = {"Authorization": f"Bearer {create_token(owner)}"}

    def reply_to(question):
        request = APIRequestFactory().post(URL, HOLIDAY | {"question": question}, headers=headers)
        return Runs.as_view()(request)

    return reply_to


def test_a_search_makes_at_most_twelve_queries(unsent_reply):
    for question in ("Where do visitors park?", "When did the Bergen office open?"):
        unsent_reply(question)
    with CaptureQueriesContext(connection) as queries:
        assert "27 days" in unsent_reply(HOLIDAY["question"]).data["answer"]["text"]
    assert len([query for query in queries if query["sql"] not in ("BEGIN", "COMMIT")]) <= 12


def test_the_run_and_its_feedback_are_stored_before_the_reply_and_bookkeeping_follows(unsent_reply):
    unsent_reply("Which dinosaurs had feathers?")
    reply = unsent_reply("Which dinosaurs really had feathers?")
    assert list(Run.objects.values_list("status", flat=True)) == ["done", "done"]
    assert set(Event.objects.values_list("kind", flat=True)) == {"unanswered"}
    reply.close()
    assert Event.objects.filter(kind="rephrase").count() == 1


def test_each_change_reaches_the_very_next_search(collection, add, api_as, django_user_model):
    rita = django_user_model.objects.create_user("rita")
    actions.add_member(collection, "rita")
    api = api_as(rita)

    def answer():
        reply = api.post(URL, HOLIDAY)
        return reply.json()["answer"]["text"] if reply.status_code == 201 else reply.status_code

    assert "27 days" in answer()
    add(collection, [{"source": "leave", "text": "Staff get 31 days of paid holiday a year."}])
    assert "31 days" in answer()
    restriction = Restriction.objects.create(collection=collection, source="leave")
    assert "31 days" not in answer()
    restriction.users.add(rita)
    assert "31 days" in answer()
    actions.remove_member(collection, "rita")
    assert answer() == 404
    Token.objects.all().delete()
    assert answer() == 401
