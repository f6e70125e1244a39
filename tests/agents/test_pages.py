"""What the pages keep out of a newcomer's way."""

import pytest
from django.test import Client

from agents.models import Proposal, Review
from feedback.models import Event, Template
from feedback.store import starters
from feedback.store.improvement import FULLER
from tests.agents.driving import TOWNS, about, prefer, review, reviewed
from tests.feedback.driving import edited, run_of


@pytest.fixture
def olive(towns, owner):
    client = Client()
    client.force_login(owner)
    return client


def menu(client):
    page = client.get("/history/").text
    return [name for name in ("agent", "store") if f'href="/{name}/"' in page]


def test_the_log_shows_peoples_feedback_unless_asked_for_more(olive, api):
    def actors(path):
        return {event["actor"] for event in olive.get(path).context["events"]}

    reviewed(api, run := run_of(api, about("Aldby")))
    edited(api, run, {"op": "rate", "value": 1})
    for path in ("/feedback/", "/c/notes/feedback/"):
        assert actors(path) == actors(f"{path}?actor=person") == {"person"}
        assert 'href="?actor=any">Also show' in olive.get(path).text
        assert (actors(f"{path}?actor=agent"), actors(f"{path}?actor=any")) == ({"agent"}, {"agent", "person"})
    assert {event["actor"] for event in api.get("/api/v1/feedback/").json()["results"]} == {"agent", "person"}
    olive.post("/feedback/erase/?actor=any")
    assert not Event.objects.exists()


def test_the_agent_joins_the_menu_once_it_has_learned_something(olive, api):
    reviewed(api, run_of(api, about("Aldby")))
    assert menu(olive) == []
    for path in ("/agent/", "/store/", "/wallet/"):
        assert f'href="{path}"' in olive.get("/accounts/").text and olive.get(path).status_code == 200
    prefer(api, TOWNS[:4])
    assert menu(olive) == ["agent"]


def test_the_agent_asks_nothing_of_someone_who_has_never_judged_a_passage(olive, api):
    for _ in range(5):
        Review.objects.update(worth=0)
        reviewed(api, run := run_of(api, "Who lives in Hovden?"))
    advice = f"/runs/{run['id']}/advice/"
    assert Proposal.objects.filter(asks=True).exists() and "Your agent asks" not in olive.get(advice).text
    prefer(api, TOWNS[:1])
    review()
    assert "Your agent asks" in olive.get(advice).text
    child = edited(api, run, *Proposal.objects.get(asks=True, review__run=run["id"]).edit_data)
    assert "Thank you." in olive.get(f"/runs/{child['id']}/advice/").text


def test_the_store_and_its_starters_wait_until_it_is_used(olive, towns, api, api_as, member, monkeypatch):
    monkeypatch.setattr("feedback.store.offers.improvement", lambda *_: FULLER)  # whether it helps is not at issue
    starters.install()
    run = run_of(api, "How do I count the people of Aldby?")
    offers = f"/runs/{run['id']}/templates/"
    assert menu(olive) == [] and "A template fits" not in olive.get(offers).text
    assert api.get(f"/api/v1{offers}").json()

    rita, other = member("rita", towns), Client()
    other.force_login(rita)
    spec = {"title": "Census", "patterns": ["census of {a}"], "steps": [{"op": "add_subquery", "text": "{a} count"}]}
    made = api.post("/api/v1/templates/", spec).json()
    assert menu(olive) == ["store"] and "A template fits" in olive.get(offers).text and menu(other) == []
    api.put(f"/api/v1/templates/{made['id']}/publication/", {"visibility": "everyone", "price": 0, "version": 1})
    assert Template.objects.get(pk=made["id"]).published and menu(other) == ["store"]


def test_the_local_models_settings_are_folded_until_it_is_in_use(olive, api, owner):
    def is_open(page):
        return '<details id="advanced" class="methods" open>' in page.text

    owner.is_staff = True
    owner.save()
    page = olive.get("/c/notes/settings/")
    assert not is_open(page) and page.text.count('name="encoder"') == 1
    assert page.text.index('<details id="search-models" class="methods">') < page.text.index('name="encoder"')
    assert is_open(olive.post("/c/notes/settings/", {"local": "", "level": "none"}))
    api.patch("/api/v1/collections/notes/", {"methods": {"answerer": "local"}})
    assert is_open(olive.get("/c/notes/settings/"))
