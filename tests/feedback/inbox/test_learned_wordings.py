"""What feedback teaches a verified answer of its wordings, and how owners see and overrule that."""

import pytest
from lxml import html

from feedback.models import Fix
from search.models import Role
from tests.feedback.driving import edited, run_of
from tests.feedback.fixes.driving import REWORDED, WIFI, answer, written
from tests.feedback.inbox.driving import PAGE, disliked, settled, undo, wordings
from tests.tabs import Tab, action, field

ANSWERS = "/api/v1/collections/notes/pinned/"


def rejected(api, question=WIFI):
    return edited(api, run_of(api, question), {"op": "reject_fix"})


def address():
    return f"/c/notes/answers/{Fix.objects.verified().get().pk}/"


def learned(client):
    rows = html.fromstring(client.get(address()).text).xpath("//*[@id='learned']//li")
    return [row.xpath(".//span/text()") for row in rows]


@pytest.mark.parametrize("how", ["save", "edit", "remove", "api"])
def test_a_contributors_rejection_of_an_answers_own_question_waits_for_an_owner(api, person, inbox, browser, how):
    sam, olive = person("sam"), browser("olive")
    written(api, "Ask Kim.")
    rejected(person("carl", Role.CONTRIBUTOR))
    [item] = inbox()
    assert item["reasons"] == ["rejected"] and answer(sam)["verified"] is None
    assert f'href="{address()}"' in olive.get(PAGE).text and "Save it to serve it again" in olive.get(address()).text
    assert learned(olive) == [[WIFI, "Does not get this answer", "carl"]]
    match how:
        case "save":
            Tab(olive, address(), field("wordings")).submit()
        case "edit":
            Tab(olive, address(), field("wordings")).submit(text="Ask Kim first.")
        case "remove":
            Tab(olive, address(), action("remove/")).submit()
        case "api":
            api.patch(f"{ANSWERS}{item['answer']['verified']}/", {"state": "in_force"})
    assert answer(sam)["verified"] and learned(olive) == []
    assert not any("rejected" in item["reasons"] for item in inbox())


def test_a_contributors_rejection_holds_after_an_owners_agreement_is_undone(api, person, inbox):
    written(api, "Ask Kim.")
    rejected(person("carl", Role.CONTRIBUTOR))
    [item] = inbox()
    settlement = settled(api, item, "accept", proposal=item["proposals"][0]["id"])
    assert inbox() == [] and undo(api, settlement) == 204
    assert inbox() == [item] and answer(person("sam"))["verified"] is None


def test_only_shared_wordings_are_listed_and_only_owners_remove_them(api, person, inbox, browser):
    carl, olive, liked = person("carl", Role.CONTRIBUTOR), browser("olive"), "guest wifi password"
    written(api, "Ask Kim.")
    edited(carl, run_of(carl, liked), {"op": "rate", "value": 1})
    rejected(carl, REWORDED)
    assert inbox() == []
    rejected(person("rita"))
    Tab(olive, address(), field("wordings")).submit(text="Ask Lee.")
    assert learned(olive) == [[REWORDED, "Does not get this answer", "carl"], [liked, "Gets this answer", "carl"]]
    removal = html.fromstring(olive.get(address()).text).xpath("//*[@id='learned']//form/@action")[0]
    assert [client.post(removal).status_code for client in (browser("carl"), olive, olive)] == [403, 302, 302]
    assert len(learned(olive)) == 1 and answer(carl, REWORDED)["text"] == "Ask Lee."


def test_a_wording_that_was_left_out_is_not_one_of_the_answers_own(api, person, inbox, browser):
    rita = person("rita")
    disliked(rita)
    disliked(rita, REWORDED)
    settled(api, inbox()[0], "write", text="Ask Kim.", leave_out=[REWORDED])
    [row] = api.get(ANSWERS).json()["results"]
    assert row["wordings"] == [] and learned(browser("olive")) == [[REWORDED, "Does not get this answer"]]
    api.patch(f"{ANSWERS}{row['id']}/", {"wordings": ["Wifi code"]})
    assert answer(rita, REWORDED)["verified"] is None and [wordings(item) for item in inbox()] == [[REWORDED]]
    api.patch(f"{ANSWERS}{row['id']}/", {"wordings": [REWORDED]})
    assert answer(rita, REWORDED)["verified"] and learned(browser("olive")) == []
