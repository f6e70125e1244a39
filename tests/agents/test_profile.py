import datetime

from django.utils import timezone

from agents.models import Review
from agents.profile import learning, serving
from tests.agents.driving import TOWNS, about, beliefs, prefer, read, review
from tests.feedback.driving import edited, item, order, run_of
from tests.search.samples import delete_document

AVOID, TRUST = "You avoid “gossip”.", "You trust “register”."
TOPIC = "You often ask about “Aldby”."
TO_TASTE = "Personalised: the profile under My agent raised or lowered some of the sources."


def ruled(api, sentence, ruling):
    return api.post("/api/v1/agent/rulings/", {"key": beliefs(api)[sentence]["key"], "ruling": ruling})


def test_corrections_become_a_taste_that_ranks_for_that_user_alone_and_that_they_control(towns, api, api_as, member):
    def first(client=api):
        return order(run_of(client, about("Hovden"), learn=False))[0]

    assert first() == "gossip/Hovden"
    prefer(api, TOWNS[:5])
    assert beliefs(api)[AVOID]["state"] == beliefs(api)[TRUST]["state"] == "firm"
    assert {each["question"] for each in beliefs(api)[AVOID]["evidence"]} == set(map(about, TOWNS[:5]))
    run = run_of(api, about("Hovden"), learn=False)
    assert order(run)[0] == "register/Hovden" and "817" in run["answer"]["text"] and TO_TASTE in run["notices"]
    assert item(run, "gossip/Hovden")["shares"]["profile"] < 0
    rita = api_as(member("rita", towns))
    assert first(rita) == "gossip/Hovden" and beliefs(rita) == {}

    api.patch("/api/v1/agent/", {"enabled": False})
    assert first() == "gossip/Hovden"
    api.patch("/api/v1/agent/", {"enabled": True})
    ruled(api, AVOID, "reverse"), ruled(api, TRUST, "deny")
    assert (beliefs(api)["You trust “gossip”."]["state"], beliefs(api)[TRUST]["state"]) == ("pinned", "denied")
    assert first() == "gossip/Hovden"
    ruled(api, "You trust “gossip”.", "release"), ruled(api, TRUST, "release")
    assert first() == "register/Hovden"
    assert ruled(api, AVOID, "forget").status_code == 400
    assert api.post("/api/v1/agent/rulings/", {"key": "recent", "ruling": "pin"}).status_code == 400

    assert api.delete("/api/v1/agent/").status_code == 204
    review()
    assert beliefs(api) == {} and first() == "gossip/Hovden"
    assert api.get("/api/v1/feedback/").json()["count"] == 10


def test_a_source_that_is_lowered_but_keeps_its_place_is_announced(towns, api, monkeypatch):
    def lower_the_last(profile, collection_id, query, passages):
        return {passage.id: -0.4 for passage in passages if passage.id != plain["evidence"][0]["passage"]}

    plain = run_of(api, about("Hovden"), learn=False, limit=2)
    monkeypatch.setattr(serving, "boosts", lower_the_last)
    run = run_of(api, about("Hovden"), learn=False, limit=2)
    assert order(run) == order(plain) and TO_TASTE in run["notices"] and TO_TASTE not in plain["notices"]


def test_evidence_fades_unless_it_is_pinned_and_goes_with_its_feedback_or_access(towns, api_as, member):
    rita = api_as(user := member("rita", towns))
    prefer(rita, TOWNS[:4])
    ruled(rita, TRUST, "pin")
    Review.objects.update(created=timezone.now() - datetime.timedelta(days=400))
    learning.relearn(user.pk)
    assert list(beliefs(rita)) == [TRUST]
    Review.objects.update(created=timezone.now())
    learning.relearn(user.pk)
    assert AVOID in beliefs(rita)

    towns.memberships.all().delete()
    assert not {AVOID, TRUST} & beliefs(rita).keys()
    towns.memberships.create(user=user)
    delete_document(gone := towns.documents.get(source="gossip/Aldby"))
    assert not Review.objects.filter(documents__contains=[gone.pk]).exists()
    rita.delete("/api/v1/feedback/")
    assert AVOID not in beliefs(rita)
    review()
    assert AVOID not in beliefs(rita) and not Review.objects.filter(strength__gt=0).exists()
    for run in rita.get("/api/v1/runs/").json()["results"]:
        rita.delete(f"/api/v1/runs/{run['id']}/")
    assert list(beliefs(rita)) == [TRUST]


def test_a_deleted_collection_leaves_the_profile(towns, api):
    for ending in ("now", "today", "at present"):
        run_of(api, f"How many people live in Aldby {ending}?")
    review()
    assert list(beliefs(api)) == [TOPIC] and "ruling" in ruled(api, TOPIC, "reverse").json()
    api.delete("/api/v1/collections/notes/")
    assert beliefs(api) == {}


def test_one_lapse_does_not_undo_a_taste_and_nothing_is_learned_while_the_agent_is_off(towns, api):
    prefer(api, TOWNS[:6])
    prefer(api, TOWNS[6:7], liked="gossip", disliked="register")
    prefer(api, TOWNS[7:] + TOWNS[:3])
    before = beliefs(api)
    assert before[TRUST]["state"] == "firm"
    api.patch("/api/v1/agent/", {"enabled": False})
    edited(api, run_of(api, about("Aldby")), {"op": "style", "length": "long"})
    api.patch("/api/v1/agent/", {"enabled": True})
    review()
    assert beliefs(api) == before


def test_reading_alone_teaches_a_taste(towns, api):
    for town in TOWNS:
        run = run_of(api, about(town))
        read(api, run, f"gossip/{town}", 1), read(api, run, f"register/{town}", 90)
        review()
    assert {AVOID, TRUST} <= beliefs(api).keys()


def test_a_style_becomes_a_habit_that_does_not_confirm_itself_and_can_be_unlearned(towns, api, client, owner):
    short = "You like this style of answer: Short."
    for town in TOWNS[:3]:
        edited(api, run_of(api, about(town), depth="fast"), {"op": "style", "length": "short"})
    review()
    run = run_of(api, about("Hovden"))
    assert (run["style"], run["depth"]) == ({"length": "short"}, "auto") and "usual" in run["notices"][0]
    client.force_login(owner)
    assert client.get("/c/notes/").context["form"].initial.items() >= {("depth", "fast"), ("length", "short")}
    review()
    assert len(beliefs(api)[short]["evidence"]) == 3
    for town in TOWNS[:2]:
        assert run_of(api, about(town), style={})["style"] == {}
    review()
    assert run_of(api, about("Gorey"))["style"] == {}
