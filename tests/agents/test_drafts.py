"""The agent drafts a template from two corrections that are alike."""

import pytest
from django.test import Client

from feedback.models import Template
from search.ingest.actions import delete_documents
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from tests.feedback.driving import edited, on, run_of, undone
from tests.feedback.store.conftest import PLANS
from tests.feedback.store.shopping import browser_of
from tests.tabs import Tab, field


@pytest.fixture
def plans(make_collection):
    return make_collection(PLANS, public=True)


@pytest.fixture
def rita(plans, api_as, member):
    return api_as(member("rita", plans))


def compared(api, one, other, **fields):
    run = run_of(api, f"Is {one} cheaper than {other}?", depth="fast", **fields)
    first = {"op": "rewrite_subquery", "subquery": "q1", "text": f"{one} price"}
    return edited(api, edited(api, run, first), {"op": "add_subquery", "text": f"{other} price"})


def address(run):
    return f"/api/v1/runs/{run['id']}/drafted-template/"


def draft(api, run):
    return api.get(address(run)).json()["draft"]


def own():
    return Template.objects.filter(starter=None)


def test_the_second_correction_is_drafted_and_saved_once_as_a_private_template_that_works(rita):
    first = compared(rita, "Basic", "Team")
    assert draft(rita, first) is None
    second = compared(rita, "Solo", "Grand")
    drafted = draft(rita, second)
    assert (drafted["earlier"], drafted["template"]["patterns"]) == (first["id"], ["Is {A} cheaper than {B}?"])
    assert not own().exists()

    saved = [rita.post(address(second), {"key": drafted["key"], "title": "Prices"}).json() for _ in range(2)]
    template = own().get()
    assert [each["id"] for each in saved] == [template.pk] * 2
    assert (template.visibility, template.latest.spec.title) == ("private", "Prices")
    assert draft(rita, compared(rita, "Team", "Solo")) is None

    asked = run_of(rita, "Is Grand cheaper than Basic?", depth="fast")
    applied = rita.post(f"/api/v1/runs/{asked['id']}/templates/{template.pk}/").json()
    assert [step["text"] for step in applied["plan"]] == ["Grand price", "Basic price"]
    template.delete()
    assert draft(rita, second) is None


def test_a_declined_draft_stays_declined_until_a_reset_which_forgets_the_corrections_too(rita):
    compared(rita, "Basic", "Team")
    assert rita.delete(address(compared(rita, "Solo", "Grand"))).status_code == 204
    assert draft(rita, compared(rita, "Team", "Solo")) is None
    rita.delete("/api/v1/agent/")
    assert draft(rita, compared(rita, "Grand", "Basic")) is None
    assert draft(rita, compared(rita, "Team", "Grand"))


def test_a_template_that_they_saved_by_themselves_is_not_drafted(rita):
    here = f"/api/v1/runs/{compared(rita, 'Basic', 'Team')['id']}/draft/"
    assert rita.post(here, rita.get(here).json() | {"title": "Prices"}).status_code == 201
    assert draft(rita, compared(rita, "Solo", "Grand")) is None


@pytest.mark.parametrize(
    "take_back",
    [
        undone,
        lambda api, run: edited(api, run, {"op": "rate", "value": -1}),
        lambda api, run: api.delete("/api/v1/feedback/"),
        lambda api, run: api.patch("/api/v1/agent/", {"enabled": False}),
    ],
    ids=["undone", "disliked", "erased", "switched off"],
)
def test_a_draft_goes_with_its_grounds(rita, take_back):
    first, second = compared(rita, "Basic", "Team"), compared(rita, "Solo", "Grand")
    key = draft(rita, second)["key"]
    take_back(rita, first)
    assert draft(rita, second) is None
    assert rita.post(address(second), {"key": key}).status_code == 400 and not own().exists()


def test_private_searches_and_other_peoples_count_for_nothing(api, rita):
    compared(api, "Basic", "Team")
    compared(rita, "Team", "Solo", learn=False)
    assert draft(rita, compared(rita, "Solo", "Grand")) is None
    assert draft(rita, compared(rita, "Grand", "Team", learn=False)) is None
    theirs = compared(api, "Grand", "Basic")
    key = draft(api, theirs)["key"]
    assert draft(rita, theirs) is None and rita.post(address(theirs), {"key": key}).status_code == 400
    assert "Your agent asks" not in Client().get(address(theirs).removeprefix("/api/v1")).text


def test_a_bought_templates_steps_are_never_drafted(api, rita):
    compared(api, "Basic", "Team")
    second = compared(api, "Solo", "Grand")
    pk = api.post(address(second), {"key": draft(api, second)["key"]}).json()["id"]
    api.put(f"/api/v1/templates/{pk}/publication/", {"visibility": "everyone", "price": 5, "version": 1})
    rita.post(f"/api/v1/templates/{pk}/purchase/", {"price": 5})
    for question in ("Is Team cheaper than Solo?", "Is Grand cheaper than Basic?"):
        run = rita.post(f"/api/v1/runs/{run_of(rita, question, depth='fast')['id']}/templates/{pk}/").json()
        run = edited(rita, run, {"op": "cut", "position": 2})
    assert draft(rita, run) is None


@pytest.mark.parametrize("loss", ["restricted", "deleted"])
def test_a_draft_holds_no_passage_that_they_may_no_longer_read(plans, rita, loss):
    for one, other in (("Basic", "Team"), ("Solo", "Grand")):
        run = run_of(rita, f"Is {one} cheaper than {other}?", depth="fast")
        run = edited(rita, run, on(run, "secret-blog.md", "label", grade=1))
    assert "secret-blog.md" in rita.get(address(run)).text
    if loss == "restricted":
        restrict(plans, "secret-blog.md", Audience())
    else:
        delete_documents(plans.pk, [plans.documents.get(source="secret-blog.md").pk])
    assert draft(rita, run) is None


def test_a_wrong_key_or_a_long_title_saves_nothing(rita):
    compared(rita, "Basic", "Team")
    second = compared(rita, "Solo", "Grand")
    for body in ({}, {"key": "other"}, {"key": draft(rita, second)["key"], "title": "x" * 81}):
        assert rita.post(address(second), body).status_code == 400
    assert not own().exists()


def test_the_pages_ask_and_a_double_click_saves_one(rita):
    compared(rita, "Basic", "Team")
    page, browser = f"/runs/{compared(rita, 'Solo', 'Grand')['id']}/", browser_of("rita")
    for path in (page, f"{page}debug/"):
        assert f"{page}drafted-template/" in browser.get(path).text
    tab = Tab(browser, f"{page}drafted-template/", field("key"))
    assert all("Is … cheaper than …?" in tab.submit().text for _ in range(2))
    assert own().count() == 1


def test_no_thanks_works_without_scripts(rita):
    compared(rita, "Basic", "Team")
    second = compared(rita, "Solo", "Grand")
    page = f"/runs/{second['id']}/"
    assert browser_of("rita").post(f"{page}drafted-template/decline/").url == page
    assert draft(rita, second) is None
