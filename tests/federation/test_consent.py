"""Nobody can put a collection into a stranger's search, and a team is not asked."""

import pytest
from django.contrib.auth.models import Group
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from search import access
from search.collections import actions
from search.models import Run
from tests.federation.driving import HOLIDAY, ask_all, chat, logged_in, tool
from tests.feedback.driving import edited, item, run_of
from whetstone.accounts import erasure, groups

NOTICE = "newly shared collection was not searched"


@pytest.fixture
def mal(owner, person):
    return person("mal")


@pytest.fixture
def trap(make_collection, mal):
    holiday = {"source": "x", "title": "Holiday", "text": "Staff get 3 days of paid holiday."}
    return make_collection([holiday], slug="trap", owner=mal)


@pytest.fixture
def grant(api_as):
    def grant(collection, kind="members", **fields):
        reply = api_as(collection.owner).post(f"/api/v1/collections/{collection.slug}/{kind}/", fields)
        assert reply.status_code in (201, 204), reply.content

    return grant


@pytest.fixture
def status(api_as):
    def status(user, slug="trap"):
        return {row["collection"]: row["status"] for row in api_as(user).get("/api/v1/memberships/").json()}.get(slug)

    return status


def team(*users):
    group = Group.objects.create(name="team")
    group.user_set.set(users)
    return group


def test_a_strangers_collection_neither_answers_nor_logs_before_a_yes(rita, mal, trap, grant, status, api_as):
    his, hers = api_as(mal), api_as(rita)
    run = run_of(his, HOLIDAY, collection="trap")
    edited(his, run, {"op": "write_answer", "text": "Three days.", "passages": [item(run, "x")["passage"]]})
    grant(trap, username="rita")

    run = ask_all(hers, HOLIDAY)
    assert (run["collections"], status(rita)) == (["notes", "policies"], "pending")
    assert "27 days" in run["answer"]["text"]
    assert not trap.runs.filter(user=rita).exists()
    assert NOTICE in str(run["notices"])
    assert NOTICE in chat(hers, "@all", HOLIDAY).text
    assert NOTICE in str(tool(hers, "ask", question=HOLIDAY)["notices"])

    assert hers.put("/api/v1/memberships/trap/", {"included": True}).status_code == 200
    run = ask_all(hers, HOLIDAY)
    assert (run["answer"]["text"], NOTICE in str(run["notices"])) == ("Three days.", False)


@pytest.mark.parametrize("way", ["group", "handover", "inheritance", "provider's group", "her own collection"])
def test_no_other_way_gets_round_the_question(way, rita, mal, trap, grant, status):
    if way == "group":
        grant(trap, "groups", group=team(rita).name)
    elif way == "provider's group":
        for user in (rita, mal):
            groups.follow_claim(user, {"everyone"})
        grant(trap, username="rita")
    elif way == "her own collection":
        grant(actions.create(rita, "hers"), username="mal")
        grant(trap, username="rita")
    else:
        grant(trap, username="rita", role="owner")
        grant(trap, "handover", username="rita") if way == "handover" else erasure.erase(mal, "mal")
        assert rita.owned_collections.get() == trap
    assert status(rita) == "pending"


@pytest.mark.parametrize("kind", ["members", "groups"])
@pytest.mark.parametrize("who", ["operator", "teammate", "owner of one of hers"])
def test_a_role_from_someone_trusted_counts_at_once(who, kind, rita, mal, trap, notes, grant, api_as):
    group = team(rita)
    if who == "operator":
        mal.is_staff = True
        mal.save()
    elif who == "teammate":
        group.user_set.add(mal)
    else:
        grant(notes, username="mal", role="owner")
    grant(trap, kind, **({"username": "rita"} if kind == "members" else {"group": group.name}))
    assert "trap" in ask_all(api_as(rita), HOLIDAY)["collections"]


def test_an_operators_group_counts_for_later_people_too_unless_they_say_no(mal, trap, person, grant, status, api_as):
    mal.is_staff = True
    mal.save()
    grant(trap, "groups", group=(group := team()).name)
    group.user_set.add(sam := person("sam"))
    assert status(sam) == "included"
    refused = api_as(sam).delete("/api/v1/memberships/trap/")
    assert (refused.status_code, "through a group" in refused.text, status(sam)) == (400, True, "included")
    api_as(sam).put("/api/v1/memberships/trap/", {"included": False})
    assert status(sam) == "excluded"


def test_an_invitation_counts_at_once(rita, trap, status, signed_in):
    signed_in(rita).post(f"/join/{actions.invite(trap)}/")
    assert status(rita) == "included"


@pytest.mark.parametrize("scope", [{"collection": "trap"}, {"collections": ["notes", "trap"]}])
def test_to_ask_in_it_is_a_yes_but_undoes_no_no(scope, rita, trap, grant, status, api_as):
    grant(trap, username="rita")
    ask_all(hers := api_as(rita), HOLIDAY, **scope)
    assert status(rita) == "included"
    hers.put("/api/v1/memberships/trap/", {"included": False})
    ask_all(hers, HOLIDAY, **scope)
    assert status(rita) == "excluded"


def test_to_ask_in_a_public_collection_is_no_yes_to_a_later_role(rita, mal, trap, grant, status, api_as):
    actions.update(trap, mal, public=True)
    ask_all(api_as(rita), HOLIDAY, collection="trap")
    assert api_as(rita).put("/api/v1/memberships/trap/", {"included": True}).status_code == 404
    grant(trap, username="rita")
    assert status(rita) == "pending"


def test_with_only_pending_collections_the_refusal_says_what_to_do(trap, person, grant, api_as):
    his = api_as(person("sam"))
    grant(trap, username="sam")
    refused = his.post("/api/v1/runs/", {"collection": "@all", "question": HOLIDAY})
    assert (refused.status_code, "memberships/" in refused.text) == (400, True)


def test_whoever_leaves_cannot_be_put_back_into_the_search(rita, mal, trap, grant, status, api_as):
    team(rita, mal)
    grant(trap, username="rita")
    assert api_as(rita).delete("/api/v1/memberships/trap/").status_code == 204
    assert api_as(rita).get("/api/v1/collections/trap/").status_code == 404
    grant(trap, username="rita")
    grant(actions.create(mal, "another"), username="rita")
    assert (status(rita), status(rita, "another")) == ("excluded", "pending")
    assert api_as(mal).delete("/api/v1/memberships/trap/").status_code == 400


def test_the_page_asks_and_one_click_decides(rita, trap, grant, status, signed_in):
    grant(trap, username="rita")
    browser, prompt = signed_in(rita), "You were added to trap (by mal)."
    page = browser.get("/")
    assert (prompt in page.text, 'value="trap">' in page.text) == (True, True)
    assert prompt not in browser.post("/c/trap/exclude/", follow=True).text
    assert "/c/trap/include/" in browser.get("/collections/").text
    assert 'value="trap" checked' in browser.post("/c/trap/include/", follow=True).text
    assert "/c/trap/leave/" in browser.get("/collections/").text
    assert "You have left trap." in browser.post("/c/trap/leave/", follow=True).text
    assert status(rita) is None


def test_it_does_not_become_the_usual_collection(policies, trap, person, grant, signed_in, runs_at_once):
    sam, newcomer = signed_in(person("sam", policies)), signed_in(person("nia"))
    for name in ("sam", "nia"):
        grant(trap, username=name, role="contributor")
    assert sam.get("/").context["collection"] == policies
    for browser in (sam, newcomer):
        browser.get("/find/", {"q": HOLIDAY}, headers={"Sec-Fetch-Site": "none"})
    assert (logged_in(HOLIDAY), Run.objects.count()) == ({"policies"}, 1)


def test_roles_from_before_the_upgrade_count(mal, trap, person):
    sam, nia = person("sam", trap), person("nia")
    actions.add_group(trap, team(nia).name)
    MigrationExecutor(connection).migrate([("search", "0014_federated_runs")])
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    assert [list(access.joined(user)) for user in (mal, sam, nia, person("stranger"))] == [[trap]] * 3 + [[]]


def test_a_ticked_collection_is_searched_with_no_notice_that_it_was_not(rita, trap, grant, api_as):
    grant(trap, username="rita")
    run = api_as(rita).post("/api/v1/runs/", {"collections": ["trap", "policies"], "question": HOLIDAY}).json()
    assert (sorted(run["collections"]), run["notices"]) == (["policies", "trap"], [])
