"""The verified answers' routes."""

import pytest

from feedback import refresh
from search import limits
from search.ingest import withdrawal
from search.models import Document, Role
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from tests.feedback.driving import run_of
from tests.feedback.fixes.conftest import HANDBOOK
from tests.feedback.fixes.driving import WIFI, answer, corrected

PINNED = "/api/v1/collections/notes/pinned/"
WRITTEN = {"question": WIFI, "wordings": ["访客密码"], "text": "It is bluebird42.", "sources": [{"source": "visitors"}]}


def questions(api, query=""):
    return [row["question"] for row in api.get(PINNED + query).json()["results"]]


def test_a_run_is_verified_listed_and_retired(handbook, api):
    made = api.post(PINNED, {"run": run_of(api, "What is paid for mileage?")["id"]}).json()
    assert (made["source"], made["quote"], made["kind"]) == ("mileage", HANDBOOK[6]["text"], "quote")
    assert api.get(PINNED).json() == {"count": 1, "results": [made]}
    one = f"{PINNED}{made['id']}/"
    assert [api.delete(one).status_code for _ in range(2)] == [204, 404]
    assert questions(api) == [] and questions(api, "?state=retired") == [made["question"]]
    assert api.patch(one, {"state": "in_force"}).json()["state"] == "in_force"


def test_an_answer_is_given_served_found_and_changed(handbook, api, person):
    rita, one = person("rita"), f"{PINNED}{api.post(PINNED, WRITTEN).json()['id']}/"
    assert answer(rita)["text"] == answer(rita, "访客密码")["text"] == "It is bluebird42."
    before = api.get(one).json()
    assert (before["served"], before["author"], before["quote"]) == (2, "olive", HANDBOOK[1]["text"])
    assert [len(questions(api, f"?q={words}")) for words in ("访客", "LOBBY guest", "visitors", "oslo", "%")] == [
        1,
        1,
        1,
        0,
        0,
    ]
    assert api.patch(one, {}).json() == before
    after = api.patch(one, {"question": "Wifi?"}).json()
    assert after == before | {"question": "Wifi?", "date": after["date"]}
    api.patch(one, {"text": "", "sources": [{"source": "visitors", "quote": "passphrase bluebird42"}]})
    assert answer(rita, "wifi")["text"] == "passphrase bluebird42"


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"question": ""}, "question"),
        ({"question": "x" * (limits.QUESTION_CHARS + 1)}, "question"),
        ({"wordings": ["x" * (limits.QUESTION_CHARS + 1)]}, "wordings"),
        ({"text": "x" * (limits.ANSWER_CHARS + 1)}, "text"),
        ({"text": "", "sources": []}, "text"),
        ({"sources": [{"source": "nowhere"}]}, "sources"),
        ({"sources": [{"source": "oslo", "quote": "level nine"}]}, "sources"),
        ({"sources": [{"source": "oslo"}] * (limits.SOURCES_PER_ANSWER + 1)}, "sources"),
        ({"inherits": ["nowhere"]}, "inherits"),
        ({"sorces": []}, "sorces"),
    ],
)
def test_a_refusal_names_its_field_and_changes_nothing(handbook, api, fields, field):
    made = api.post(PINNED, WRITTEN).json()
    for reply in (api.post(PINNED, WRITTEN | fields), api.patch(f"{PINNED}{made['id']}/", fields)):
        assert (reply.status_code, list(reply.json())) == (400, [field])
    assert api.get(f"{PINNED}?state=all").json()["results"] == [made]


def test_a_question_has_one_answer(handbook, api):
    first, second = (api.post(PINNED, {"question": WIFI, "text": text}).json()["id"] for text in ("One.", "Two."))
    assert api.get(f"{PINNED}{first}/").json()["state"] == "replaced"
    api.patch(f"{PINNED}{first}/", {"state": "in_force"})
    assert answer(api)["text"] == "One." and api.get(f"{PINNED}{second}/").json()["state"] == "replaced"
    other = api.post(PINNED, {"question": "Tea?", "text": "Yes."}).json()["id"]
    assert "another verified answer" in api.patch(f"{PINNED}{other}/", {"wordings": [WIFI]}).json()["wordings"][0]


def test_a_text_keeps_the_restriction_of_a_source_that_it_loses(handbook, api, person):
    restrict(handbook, "visitors", Audience())
    rita, one = person("rita"), f"{PINNED}{api.post(PINNED, WRITTEN).json()['id']}/"
    assert api.patch(one, {"sources": [{"source": "rotation"}]}).json()["inherits"] == ["visitors"]
    assert "bluebird42" not in answer(rita)["text"]
    api.patch(one, {"inherits": []})
    assert answer(rita)["text"] == "It is bluebird42."


def test_a_withdrawn_sources_words_are_hidden(handbook, api):
    corrected(api, "verify")
    withdrawal.withdraw(handbook.pk, handbook.documents.filter(source="visitors"), Document.Withdrawal.VANISHED)
    refresh.refresh(handbook.pk)
    assert questions(api, "?state=needs_review") == [WIFI] and questions(api, "?q=bluebird42") == []
    assert "bluebird42" not in api.get(PINNED).text + api.get(f"{PINNED}?export=csv").text


def test_only_owners_manage_them_and_only_shared_answers_are_there(handbook, api, person):
    one, cole = f"{PINNED}{api.post(PINNED, WRITTEN).json()['id']}/", person("cole", Role.CONTRIBUTOR)
    replies = (
        cole.get(PINNED),
        cole.get(one),
        cole.patch(one, {}),
        cole.delete(one),
        cole.post(f"{PINNED}import/", []),
    )
    assert {reply.status_code for reply in replies} == {403}
    corrected(person("sam", None), "verify", "oslo", "Where do I park in Oslo?")
    corrected(cole, "pin", "bergen", "Where do I park in Bergen?")
    assert questions(api, "?state=all") == [WIFI]
