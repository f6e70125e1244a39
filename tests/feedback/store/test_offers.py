import pytest
from django.contrib.auth.models import User
from django.test import Client

from feedback.models import PatternKey, PatternVector, Use
from feedback.store import examples
from feedback.store import offers as offering
from feedback.store.matching import lookup
from search.inference.encoder import Unavailable
from search.inference.runtime import OnnxEncoder
from search.models import Run
from tests.feedback.driving import run_of, undone
from tests.feedback.store.conftest import PLANS, SECOND, applied, offers, on_run
from tests.feedback.store.shopping import browser_of

REWORDED, ODD = "which costs less, solo or grand?", "Solo or Grand, who hurts my wallet?"
LIKE_ODD = "Team or Solo, who hurts my wallet?"
SLOTS = {"A": "Solo", "B": "Grand"}


def matched(name, run):
    user, stored = User.objects.get(username=name), Run.objects.get(pk=run["id"])
    return [offer.slots for offer in offering.matching_offers(user, stored) if not offer.listing.template.starter]


def by_hand(api, here, question=ODD, slots=SLOTS, **fields):
    reply = api.post(on_run(run_of(api, question, depth="fast", **fields), here), {"slots": slots})
    assert reply.status_code == 201, reply.content
    return reply.json()


@pytest.fixture
def sam(plans, api_as, member):
    return api_as(member("sam", plans))


def test_other_words_get_the_offer(save, rita):
    here = save()
    run = run_of(rita, "which one is cheaper, solo or grand", depth="fast")
    (offer,) = offers(rita, run)
    assert offer["slots"] == {"A": "solo", "B": "grand"} and offer["improvement"]
    assert "900 euros" in rita.post(on_run(run, here)).json()["answer"]["text"]


@pytest.mark.parametrize(
    "step",
    [
        {"op": "style", "format": "bullets"},
        {"op": "add_subquery", "text": "is {A} cheaper than {B}, we hear"},
        {"op": "rewrite_subquery", "subquery": "q1", "text": "volcanoes of Iceland"},
    ],
)
def test_a_template_that_fits_and_does_not_help_is_not_offered(plans, api, step):
    api.post("/api/v1/templates/", {"title": "Idle", "patterns": ["Is {A} cheaper than {B}?"], "steps": [step]})
    run = run_of(api, SECOND, depth="fast")
    assert matched("olive", run) == [SLOTS] and offers(api, run) == []


def test_a_template_is_not_offered_for_a_subject_that_no_source_mentions(save, rita):
    save()
    run = run_of(rita, "Is Zenith cheaper than Grand?", depth="fast")
    assert matched("rita", run) == [{"A": "Zenith", "B": "Grand"}] and offers(rita, run) == []


def test_slots_can_be_changed_and_any_template_picked(save, rita):
    here = save()
    there = on_run(run_of(rita, ODD, depth="fast"), here)
    assert "fill its slots: A, B" in rita.post(there).text
    preview = rita.get(f"{there}?slots.A=Team&slots.B=Grand").json()
    assert preview["searches"] == ["Team price", "Grand price"] and preview["slots"] == {"A": "Team", "B": "Grand"}
    for bad in ({"A": "Team"}, SLOTS | {"C": "x"}, SLOTS | {"A": " "}, SLOTS | {"A": "x" * 301}, SLOTS | {"A": []}, 3):
        assert rita.post(there, {"slots": bad}).status_code == 400
    child = rita.post(there, {"slots": {"A": "{B}", "B": "Team"}}).json()
    assert [step["text"] for step in child["plan"]] == ["{B} price", "Team price"]


def test_the_pages_pick_a_template_and_change_its_slots(save, rita):
    template, run, client = save().split("/")[-2], run_of(rita, ODD, depth="fast"), Client()
    client.force_login(User.objects.get(username="rita"))
    panel = f"/runs/{run['id']}/templates/"
    assert f"{panel}all/" in client.get(panel).text and "A template fits" not in client.get(panel).text
    assert f"{panel}{template}/" in client.get(f"{panel}all/?q=prices").text
    assert "made for other questions" in client.get(f"{panel}{template}/").text
    given = {"slots.A": "<i>Team", "slots.B": "Grand"}
    page = client.post(f"{panel}{template}/", given | {"preview": ""}).text
    assert "&lt;i&gt;Team price" in page and "<i>Team" not in page and not Use.objects.exists()
    assert client.post(f"{panel}{template}/", given | {"slots.B": ""}).url == f"/runs/{run['id']}/"
    assert client.post(f"{panel}{template}/", given).url == f"/runs/{Use.objects.get().run_id}/"


def test_a_kept_use_teaches_its_wording_unseen_until_it_is_undone(save, rita, api, sam):
    here = save()
    later = run_of(api, LIKE_ODD, depth="fast")
    assert not matched("sam", later)
    child = by_hand(rita, here)
    assert matched("sam", later) == [{"A": "Team", "B": "Solo"}]
    client = Client()
    client.force_login(User.objects.get(username="olive"))
    seen = [api.get(here + end).text for end in ("", "export/", "publication/")]
    seen += [api.post(f"{here}forks/").text, client.get(here.replace("/api/v1/templates", "/store")).text]
    assert "Grand, who hurts" not in "".join(seen) and "}, who hurts" not in "".join(seen)
    assert not api.get("/api/v1/templates/?q=hurts").json()["count"]
    undone(rita, child)
    assert not matched("sam", later)


def test_an_author_cannot_probe_for_what_others_asked(save, rita, api):
    here = save()
    guess = run_of(api, LIKE_ODD, depth="fast")
    by_hand(rita, here)
    assert matched("rita", guess) and not matched("olive", guess)
    assert api.get(on_run(guess, here)).status_code == 400
    olive = User.objects.get(username="olive")
    assert not examples.in_force(olive, Run.objects.get(pk=guess["id"]).searched).wordings().exists()
    by_hand(api, here)
    assert matched("olive", guess)


def test_repeated_and_undone_uses_push_out_no_other_wording(save, rita, sam, monkeypatch):
    monkeypatch.setattr(examples, "MOST_WORDINGS", 3)
    monkeypatch.setattr(examples, "USES_A_WORDING", 2)
    here, usual = save(), "Is {A} cheaper than {B}?"

    def wordings():
        return list(PatternKey.objects.wordings().order_by("pk").values_list("text", flat=True))

    by_hand(rita, here)
    for _ in range(3):
        applied(sam, here)
    assert wordings() == ["{A} or {B}, who hurts my wallet?", usual, usual]
    by_hand(sam, here, "Solo or Grand for misers?")
    Use.objects.filter(pk=Use.objects.latest("pk").pk).update(outcome=0)
    by_hand(sam, here, "Solo or Grand for savers?")
    assert wordings() == ["{A} or {B}, who hurts my wallet?", usual, usual, "{A} or {B} for savers?"]
    by_hand(sam, here, "Solo or Grand for paupers?")
    assert wordings() == [usual, usual, "{A} or {B} for savers?", "{A} or {B} for paupers?"]
    assert PatternKey.objects.examples().get(use=None).slots == {"A": "Basic", "B": "Team"}


def test_offers_have_their_own_rate_limit_which_comes_before_matching(save, rita, settings, monkeypatch):
    here = save()
    run, browser = run_of(rita, SECOND, depth="fast"), browser_of("rita")
    panel = f"/runs/{run['id']}/templates/"
    settings.WHETSTONE_RATE_LIMIT = 2
    assert browser.get(panel).status_code == rita.get(f"/api/v1{panel}").status_code == 200
    monkeypatch.setattr(offering, "Lookup", None)
    refused = [
        browser.get(panel),
        rita.get(f"/api/v1{panel}"),
        rita.get(on_run(run, here)),
        rita.post(on_run(run, here)),
    ]
    assert [reply.status_code for reply in refused] == [429] * 4
    run_of(rita, SECOND, depth="fast")


def test_a_wording_stays_in_its_collection_and_never_applies_by_itself(save, rita, api, make_collection):
    here = save()
    by_hand(rita, here)
    rita.put(f"{here}installation/", {"automatic": True})
    assert matched("rita", run_of(rita, LIKE_ODD, depth="fast"))
    assert not Use.objects.filter(automatic=True).exists()
    make_collection(PLANS, slug="other")
    assert not matched("rita", run_of(api, LIKE_ODD, collection="other"))


def test_a_private_search_teaches_nothing_and_erasure_takes_a_wording(save, rita):
    here, learned = save(), PatternKey.objects.wordings()
    by_hand(rita, here, learn=False)
    assert not learned.exists()
    by_hand(rita, here)
    assert [row.text for row in learned.all()] == ["{A} or {B}, who hurts my wallet?"]
    assert rita.delete("/api/v1/feedback/").status_code < 300 and not learned.exists()
    child = by_hand(rita, here)
    assert rita.delete(f"/api/v1/runs/{child['parent']}/").status_code == 204 and not learned.exists()


def test_a_wording_outlives_a_version_but_not_its_slots(save, api):
    here = save()
    by_hand(api, here)
    later, file = run_of(api, LIKE_ODD, depth="fast"), api.get(f"{here}export/").json()
    api.put(here, file | {"title": "Costs"})
    assert matched("olive", later)
    api.put(here, file | {"patterns": ["price of {C}"], "steps": [{"op": "add_subquery", "text": "{C} euros"}]})
    assert not matched("olive", later)


def test_while_the_encoder_is_down_the_patterns_own_words_still_match(save, rita, monkeypatch):
    save()
    runs = [run_of(rita, question, depth="fast") for question in (SECOND, "Is Solo any less dear than Grand, then?")]

    def down(self, texts):
        raise Unavailable("down")

    monkeypatch.setattr(OnnxEncoder, "queries", down)
    assert [matched("rita", run) for run in runs] == [[SLOTS], []]


@pytest.mark.parametrize(("closest", "nearest"), [(1, 2), (3, 2), (12, 2), (12, 32)])
def test_the_closest_vectors_give_the_matches_of_a_full_scan(save, rita, api, monkeypatch, closest, nearest):
    for marks in range(4):  # which she cannot see, and which are nearer
        pattern = "which costs less, {A} or {B}" + "?" * marks
        api.post(
            "/api/v1/templates/",
            {"title": "Own", "patterns": [pattern], "steps": [{"op": "style", "format": "bullets"}]},
        )
    run = run_of(api, REWORDED, depth="fast")
    assert len(matched("olive", run)) == 4
    save()  # it has no vector yet
    monkeypatch.setattr(lookup, "_CLOSEST", closest)
    monkeypatch.setattr(lookup, "NEAREST", nearest)
    assert matched("rita", run) == matched("rita", run) == [{"A": "solo", "B": "grand"}]


def test_vectors_of_an_encoder_that_is_out_of_use_are_dropped(save, rita):
    save()
    PatternVector.objects.create(pattern=PatternKey.objects.first(), encoder="retired", vector=[1, 0])
    assert matched("rita", run_of(rita, REWORDED, depth="fast")) == [{"A": "solo", "B": "grand"}]
    assert not PatternVector.objects.filter(encoder="retired").exists()


@pytest.mark.parametrize(
    ("wording", "personal"),
    [
        ("{A} or {B}, who hurts my wallet?", False),
        ("Which costs less, {A} or {B}?", False),
        ("{A}和{B}哪个更省钱", False),
        ("Which costs less, {A} or {B}, now that Dana has left?", True),
        ("Compare {A} and {B} on price", False),
        ("Dana is fired: is {A} cheaper than {B}?", True),
        ("Is {A} cheaper than {B} on 4200 a month?", True),
        ("is {A} cheaper than {B} if the merger closes and half the sales staff are fired", True),
        ("王小明问{A}和{B}哪个便宜", True),
        ("公司下个月裁员以后部门预算减半，{A}和{B}哪个便宜", True),
    ],
)
def test_a_wording_that_says_more_than_the_patterns_is_personal(wording, personal):
    assert examples.is_personal(wording, ["Is {A} cheaper than {B}?", "{A}和{B}哪个便宜"]) == personal


def test_nobody_else_can_confirm_a_guess_at_a_personal_wording(save, rita, sam):
    secret = "Now that Dana is fired, who hurts my wallet: Solo or Grand?"
    by_hand(rita, save(), secret)
    assert matched("rita", run_of(rita, secret, depth="fast")) == [SLOTS]
    assert matched("sam", run_of(sam, secret, depth="fast")) == []
