"""The pages of a search over several collections."""

from django.test import Client

from feedback.models import Fix
from search import access
from search.models import Run
from search.pages.presenters.regions import RegionEvents
from search.runs.actions import Asker
from tests.federation.driving import BOTH, HOLIDAY, ask_all
from tests.feedback.driving import STAFF, edited


def ticked(response):
    return {collection.slug for collection in response.context["form"].ticked}


def test_it_is_the_default_for_someone_with_several(rita, notes, make_collection, person, signed_in, runs_at_once):
    make_collection(slug="open", public=True)
    browser = signed_in(rita)
    assert ticked(browser.get("/")) == {"notes", "policies"}
    assert 'value="open"' in browser.get("/").text
    assert signed_in(person("sam", notes)).get("/").context["collection"] == notes
    assert Client().get("/all/").status_code == 302

    typed = {"headers": {"Sec-Fetch-Site": "none"}, "follow": True}
    assert "27 days" in browser.get("/find/", {"q": HOLIDAY}, **typed).text
    browser.get("/c/notes/")
    assert "27 days" not in browser.get("/find/", {"q": HOLIDAY}, **typed).text


def test_a_refused_question_comes_back_with_its_ticks(rita, make_collection, signed_in):
    make_collection(slug="closed")
    for collections, why in (([], "Choose at least one collection."), (["notes", "closed"], "not shared with you")):
        response = signed_in(rita).post("/all/", {"question": HOLIDAY, "collections": collections})
        assert (response.status_code, why in response.text, HOLIDAY in response.text) == (400, True, True)
        assert ticked(response) == set(collections[:1])
    assert not Run.objects.exists()


def test_each_source_opens_and_is_chosen_in_its_own_collection(rita, notes, policies, signed_in, runs_at_once):
    browser, both = signed_in(rita), ["notes", "policies"]
    assert "leave" in browser.get("/all/sources/", {"collections": both, "q": "holiday"}).text
    page = browser.post("/all/", {"question": BOTH, "collections": both}, follow=True)
    turn = page.context["turn"]
    assert {source.collection for source in turn.sources} == {notes, policies}
    assert "Your role there decides" in page.text
    readers = {source.passage.source: browser.get(source.url) for source in turn.sources}
    assert "an owner will review it" in readers["oslo"].context["will_reach"]
    assert "hold for everyone" in readers["leave"].context["will_reach"]

    words = {"document": policies.documents.get(source="leave").pk, "words": "Staff get 27 days of paid holiday"}
    chosen = browser.post(f"/runs/{turn.run.pk}/selection/", words, follow=True)
    assert "Saved for everyone who asks this." in chosen.text
    assert Fix.objects.get().collection == policies

    narrowed = browser.post(f"/runs/{turn.run.pk}/", {"question": STAFF, "collections": ["notes"]}, follow=True)
    assert ticked(narrowed) == {"notes"}
    assert [run.question for run, _versions in browser.get("/history/").context["questions"]] == [STAFF, BOTH]


def test_the_stream_names_each_sources_collection(rita, api_as):
    run = access.run(rita, ask_all(api_as(rita), BOTH)["id"])
    sources = dict(RegionEvents(Asker(rita), "en", "token")(run))["sources"]
    assert "Offices (by olive)" in sources
    assert "Policies (by olive)" in sources


def test_owners_are_said_to_see_a_thumb_only_if_the_answer_cites_them(rita, api_as, signed_in):
    hers, browser = api_as(rita), signed_in(rita)
    for question, is_seen in ((HOLIDAY, True), ("Xylophone quasar tuning?", False)):
        rated = edited(hers, ask_all(hers, question), {"op": "rate", "value": -1})
        assert ("The owners will see" in browser.get(f"/runs/{rated['id']}/").text) == is_seen
