"""What comes into the inbox, how it is grouped and ordered, and when it leaves by itself."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from feedback import refresh
from feedback.models import Fix, InboxEntry, InboxItem
from search.models import Role
from tests.feedback.driving import edited, on, run_of, undone
from tests.feedback.fixes.driving import REWORDED, WIFI, corrected, written
from tests.feedback.inbox.driving import INBOX, PAGE, TORTOISE, disliked, settled, wordings


def test_needs_are_ordered_by_people_then_complaints_then_times_then_reach(person, inbox):
    rita, sam = person("rita"), person("sam")
    oslo, bergen = "Where do I park in Oslo?", "Where do I park in Bergen?"
    disliked(rita)
    inbox()
    disliked(sam, REWORDED)
    for _ in range(3):
        run_of(rita, TORTOISE)
    mileage = "What is paid for mileage?"
    for _ in range(2):
        disliked(sam, mileage)
    disliked(sam, oslo)
    disliked(sam, bergen)
    items = inbox()

    def reach(question):
        return InboxItem.objects.get(entries__question=question).reach

    assert [(wordings(item), item["people"], item["times"]) for item in items] == [
        ([WIFI, REWORDED], 2, 2),
        ([mileage], 1, 2),
        *(([question], 1, 1) for question in sorted((oslo, bergen), key=reach, reverse=True)),
        ([TORTOISE], 1, 3),
    ]
    assert reach(oslo) != reach(bergen)
    assert "every Monday" in items[0]["answer"]["text"] and "disliked" in items[0]["reasons"]
    assert [(one["source"], one["suggested"], one["cited"]) for one in items[0]["passages"][:2]] == [
        ("visitors", True, False),
        ("rotation", False, True),
    ]
    assert (items[-1]["reasons"], items[-1]["answer"]["text"]) == (["unanswered"], "")
    assert inbox("?offset=1&limit=2") == items[1:3]


def test_passages_are_offered_as_they_are_now(handbook, add, person, inbox):
    disliked(person("rita"))
    add(handbook, [{"source": "rotation", "text": "The guest wifi password is changed every Friday."}])
    assert any(passage["text"].endswith("every Friday.") for passage in inbox()[0]["passages"])


def test_an_unsure_answer_waits_until_its_asker_likes_it(person, inbox):
    rita = person("rita")
    run = run_of(rita, "Is there a lift in Bergen?")
    assert [item["reasons"] for item in inbox()] == [["unsure"]]
    edited(rita, run, {"op": "rate", "value": 1})
    assert inbox() == []


def test_only_a_members_correction_is_offered(handbook, person, inbox):
    stranger = person("stranger", None)
    corrected(stranger, source="oslo")
    assert inbox() == []
    disliked(stranger)
    corrected(person("rita"))
    [item] = inbox()
    assert item["people"] == 2 and [proposal["author"] for proposal in item["proposals"]] == ["rita"]
    handbook.memberships.all().delete()
    assert [(item["people"], item["proposals"]) for item in inbox()] == [(1, [])]


def test_a_readers_later_correction_takes_the_place_of_their_earlier(person, inbox):
    rita = person("rita")
    corrected(rita, source="oslo")
    inbox()
    corrected(rita)
    [proposal] = inbox()[0]["proposals"]
    assert [source["source"] for fix in proposal["fixes"] for source in fix["sources"]] == ["visitors"]


def test_a_private_search_leaves_no_trace(person, inbox):
    rita = person("rita")
    run = disliked(rita, learn=False)
    edited(rita, run, on(run, "visitors", "pin"))
    edited(person("sam"), run, {"op": "write_answer", "text": "Ask Kim."})
    rita.post(f"/api/v1/runs/{run['id']}/signals/", {"kind": "complaint", "stage": "answer"})
    disliked(rita, "And who changes it?", session=run["session"])
    run_of(rita, TORTOISE, learn=False)
    assert inbox() == [] and not InboxEntry.objects.exists()
    disliked(rita)
    assert [(item["people"], item["times"]) for item in inbox()] == [(1, 1)]


@pytest.mark.parametrize("how", ["undo", "erase", "delete", "leave"])
def test_a_question_that_is_taken_back_leaves_at_once(api, person, inbox, how):
    rita = person("rita")
    run = disliked(rita)
    assert len(inbox()) == 1
    match how:
        case "undo":
            undone(rita, run)
        case "erase":
            rita.delete("/api/v1/feedback/")
        case "delete":
            rita.delete(f"/api/v1/runs/{run['id']}/")
        case "leave":
            rita.post("/api/v1/account/erasure/", {"username": "rita"})
    assert api.get(INBOX).json() == {"count": 0, "results": []}
    assert inbox() == [] and not InboxItem.objects.exists()


def test_a_blanked_question_leaves_at_once(api, person, inbox):
    rita = person("rita")
    edited(person("sam"), run_of(rita, WIFI), {"op": "rate", "value": -1})
    assert len(inbox()) == 1
    rita.post("/api/v1/account/erasure/", {"username": "rita"})
    assert api.get(INBOX).json()["results"] == inbox() == []


def test_a_fix_from_an_answer_page_closes_its_need_until_it_is_undone(person, inbox):
    rita, carl = person("rita"), person("carl", Role.CONTRIBUTOR)
    disliked(rita, REWORDED)
    run_of(rita, TORTOISE)
    corrected(carl, "exclude", "mileage")
    assert len(inbox()) == 2
    fixed = corrected(carl)
    assert [wordings(item) for item in inbox()] == [[TORTOISE]]
    undone(carl, fixed)
    assert len(inbox()) == 2


def test_a_fix_closes_only_the_complaints_of_those_who_may_read_it(api, person, inbox):
    rita, sam = person("rita"), person("sam")
    api.post("/api/v1/collections/notes/restrictions/", {"source": "visitors", "users": ["sam"]})
    disliked(rita)
    disliked(sam, REWORDED)
    written(api, "It is bluebird42.", "visitors")
    assert [wordings(item) for item in inbox()] == [[WIFI]]
    written(api, "Ask Kim.", "rotation")
    assert inbox() == []


@pytest.mark.parametrize("question", ["when do i get paid overtime", "when do i get paid back for expenses"])
def test_a_fix_leaves_a_narrower_question_waiting(api, person, inbox, question):
    disliked(person("rita"), question)
    written(api, "On the 10th and the 27th.", question="when do i get paid")
    assert [wordings(item) for item in inbox()] == [[question]]


def test_a_fix_for_one_line_leaves_the_next_lines_question_waiting(make_collection, api):
    leave = make_collection([{"source": "leave", "text": "员工每年有15天年假。未休的年假最多可结转5天。"}])
    for question in ("年假多少天", "年假能结转几天"):
        disliked(api, question)
    corrected(api, "verify", "leave", "年假有几天", quote="员工每年有15天年假。")
    assert refresh.refresh(leave.pk)
    assert [wordings(item) for item in api.get(INBOX).json()["results"]] == [["年假能结转几天"]]


def test_a_need_waits_again_while_its_fix_is_retired(api, person, inbox):
    disliked(person("rita"))
    for text in ("Ask Kim.", "Ask Lee."):
        written(api, text)
        assert inbox() == []
        address = f"/api/v1/collections/notes/pinned/{Fix.objects.first().pk}/"
        api.delete(address)
        assert [wordings(item) for item in inbox()] == [[WIFI]]
        api.patch(address, {"state": "in_force"})
        assert inbox() == []


def test_a_thumbs_down_on_a_verified_answer_waits(api, person, inbox):
    written(api, "It is robin7.")
    run = disliked(person("rita"))
    [item] = inbox()
    assert item["answer"]["text"] == "It is robin7." and item["answer"]["verified"] == run["fixes"][0]["id"]


def test_a_dismissed_need_comes_back_only_if_someone_new_complains(api, person, inbox):
    rita, sam = person("rita"), person("sam")
    disliked(rita, TORTOISE)
    settled(api, inbox()[0], "dismiss")
    disliked(rita, TORTOISE)
    run = run_of(sam, TORTOISE)
    assert inbox() == []
    edited(sam, run, {"op": "rate", "value": -1})
    assert [(item["people"], item["times"]) for item in inbox()] == [(2, 3)]


def test_the_pages_queries_do_not_grow_with_the_log(person, inbox, browser):
    def queries():
        inbox()
        with CaptureQueriesContext(connection) as captured:
            assert olive.get(PAGE).status_code == 200
        return len(captured)

    olive = browser("olive")
    corrected(person("rita"))
    olive.get(PAGE)
    few = queries()
    for number in range(12):
        reader = person(f"reader{number}")
        corrected(reader)
        disliked(reader, f"Where do I park on level {number}?")
    assert queries() == few and len(inbox()) == 13
    assert olive.get(f"{PAGE}?page=2").text.count("<article") == 3
