import pytest

from feedback.glossary import actions
from search.models import Role
from tests.feedback.glossary.driving import GLOSSARY, PTO, define, listed, pinned, proposed
from tests.tabs import Tab, action, field

PAGE = "/c/notes/glossary/"


@pytest.fixture
def notes(make_collection):
    return make_collection(public=True)


@pytest.fixture
def browser(client, owner):
    client.force_login(owner)
    return client


def entries(api):
    return [(entry["term"], entry["meaning"], entry["state"]) for entry in listed(api)]


def test_the_api_adds_finds_changes_and_deletes(notes, api):
    entry = define(api, "  PTO ", "paid\n time off")
    define(api, "年假", "带薪年休假")
    assert listed(api, "?q=TIME") == [entry] and entry["meaning"] == "paid time off"
    assert api.patch(f"{GLOSSARY}{entry['id']}/", {"term": "pto"}).json() == entry | {"term": "pto"}
    assert api.delete(f"{GLOSSARY}{entry['id']}/").status_code == 204
    assert api.delete(f"{GLOSSARY}{entry['id']}/").status_code == 404
    assert entries(api) == [("年假", "带薪年休假", "accepted")]


def test_bad_input_is_explained_and_changes_nothing(notes, api, monkeypatch):
    define(api, "PTO", "paid time off")
    entry = define(api, "DRF", "Django REST Framework")
    before = entries(api)
    for given, name, why in (
        ({"term": "ｐｔｏ"}, "term", "already has “PTO”"),
        ({"term": "?!"}, "term", "Type a word"),
        ({"term": "x" * 61}, "term", "60 characters"),
        ({"term": "ﬃ" * 60}, "term", "60 characters"),
        ({"term": "a\x00"}, "term", "Null"),
        ({"meaning": "x" * 121}, "meaning", "120 characters"),
        ({"meaning": "a ↳ b"}, "meaning", "follow-up"),
        ({"term": "same", "meaning": "Same"}, "meaning", "must differ"),
        ({"colour": "red"}, "colour", "no such field"),
    ):
        added = api.post(GLOSSARY, {"term": "new", "meaning": "words"} | given)
        for reply in (added, api.patch(f"{GLOSSARY}{entry['id']}/", given)):
            assert reply.status_code == 400 and why in reply.json()[name][0], given
    assert api.patch(f"{GLOSSARY}{entry['id']}/", {"state": "proposed"}).status_code == 400
    assert api.get(f"{GLOSSARY}?state=other").status_code == 400
    assert api.delete(f"{GLOSSARY}{10**30}/").status_code == 404
    monkeypatch.setattr(actions, "MOST_ENTRIES", 2)
    assert "at most 2 entries" in api.post(GLOSSARY, {"term": "new", "meaning": "words"}).json()["term"][0]
    assert api.patch(f"{GLOSSARY}{entry['id']}/", {"term": "DRF"}).status_code == 200
    assert entries(api) == before


def test_only_owners_of_that_collection_come_in(notes, api, api_as, member, make_collection, client):
    entry = define(api, "PTO", "paid time off")
    carl, words = member("carl"), {"term": "X", "meaning": "y z"}
    notes.memberships.create(user=carl, role=Role.CONTRIBUTOR)
    make_collection(slug="own", owner=carl)
    his, one = api_as(carl), f"{entry['id']}/"
    client.force_login(carl)
    replies = [
        his.get(GLOSSARY),
        his.post(GLOSSARY, words),
        his.patch(GLOSSARY + one, words),
        his.delete(GLOSSARY + one),
    ]
    replies += [client.post(PAGE + end, words) for end in ("", one, f"{one}accept/", f"{one}delete/")]
    assert {reply.status_code for reply in (*replies, client.get(PAGE))} == {403}
    assert his.delete(f"/api/v1/collections/own/glossary/{one}").status_code == 404
    assert client.post(f"/c/own/glossary/{one}", words).status_code == 404
    assert listed(api) == [entry]
    notes.memberships.update(role=Role.OWNER)
    assert listed(his) == [entry]


def test_the_page_adds_finds_and_deletes(notes, api, browser):
    assert "No terms yet" in browser.get(PAGE).text
    tab = Tab(browser, PAGE, field("term"))
    for _click in range(2):
        shown = tab.submit(term="<b>PTO</b>", meaning="paid time off")
        assert shown.status_code == 200 and "&lt;b&gt;PTO" in shown.text and "<b>PTO" not in shown.text
    refused = tab.submit(term="<B>pto</b>", meaning="my long meaning")
    assert refused.status_code == 400 and "already has" in refused.text and "my long meaning" in refused.text
    assert "Nothing matches" in browser.get(PAGE, {"q": "wombat"}).text
    deleting = Tab(browser, f"{PAGE}?q=paid", action("/delete/"))
    assert [deleting.submit().status_code for _click in range(2)] == [200, 200] and entries(api) == []


def test_a_stale_form_writes_only_what_its_user_changed(notes, api, browser):
    entry = define(api, "PTO", "paid time off")
    tab = Tab(browser, f"{PAGE}{entry['id']}/", field("term"))
    api.patch(f"{GLOSSARY}{entry['id']}/", {"meaning": "annual leave"})
    tab.submit(term="AL")
    assert entries(api) == [("AL", "annual leave", "accepted")]


def test_the_page_accepts_rewords_and_dismisses_proposals(handbook, api, browser):
    pinned(api, PTO, "leave")
    pinned(api, "What is DRF for?", "api")
    pinned(api, "Who is IH?", "history")
    proposed(api, handbook)
    drf, founder, pto = (entry["id"] for entry in listed(api))
    accept, dismiss = (Tab(browser, PAGE, action(f"/{pto}/{verb}/")) for verb in ("accept", "delete"))
    accept.submit()
    assert "accepted meanwhile" in dismiss.submit().text
    Tab(browser, f"{PAGE}{drf}/", field("term")).submit(meaning="REST Framework")
    late = Tab(browser, PAGE, action(f"/{founder}/accept/"))
    Tab(browser, PAGE, action(f"/{founder}/delete/")).submit()
    assert "no such glossary entry" in late.submit().text
    assert entries(api) == [("DRF", "REST Framework", "accepted"), ("PTO", "paid time off", "accepted")]
