"""The owners' pages of verified answers and other fixes."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from lxml import html

from feedback import refresh
from feedback.models import Fix
from search.models import Role
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from tests.feedback.driving import edited, run_of
from tests.feedback.fixes.driving import WIFI, answer, corrected, written
from tests.feedback.fixes.test_staying_right import visitors
from tests.tabs import Tab, action, field

ANSWERS = "/c/notes/answers/"


@pytest.fixture
def browser(client, owner, handbook):
    client.force_login(owner)
    return client


def address():
    return f"{ANSWERS}{Fix.objects.verified().first().pk}/"


def editor(browser):
    return Tab(browser, address(), field("wordings"))


def test_an_answer_is_added_with_a_source_that_was_found(browser, person):
    found = html.fromstring(browser.get(f"{ANSWERS}sources/?q=passphrase").text).xpath("//input/@value")[0]
    tab = Tab(browser, f"{ANSWERS}new/", field("wordings"))
    refused = tab.submit(text="<b>bluebird42</b>", sources=found)
    assert refused.status_code == 400 and "Give the question." in refused.text
    for _ in range(2):
        listed = tab.submit(wordings=f"{WIFI}\r\n\r\nWifi code").text
    assert Fix.objects.get().sources.get().name == "visitors" and "&lt;b&gt;bluebird42" in listed
    assert answer(person("rita"), "wifi code")["text"] == "<b>bluebird42</b>"
    assert "Served 1 time" in browser.get(f"{ANSWERS}?q=code").text and WIFI not in browser.get(f"{ANSWERS}?q=tea").text


def test_a_form_writes_only_what_its_user_changed(browser, api):
    written(api, "It is\nbluebird42.", "visitors", "rotation")
    decided, (idle, first, second, third) = Fix.objects.get().decided, (editor(browser) for _ in range(4))
    idle.submit(text="It is\r\nbluebird42.")
    assert Fix.objects.get().decided == decided
    first.submit(text="Ask Kim.")
    second.submit(wordings=f"{WIFI}\nWifi code")
    third.submit(sources=str(Fix.objects.get().sources.first().passage))
    (row,) = api.get("/api/v1/collections/notes/pinned/").json()["results"]
    assert (row["text"], row["wordings"], len(row["sources"])) == ("Ask Kim.", ["Wifi code"], 1)


def test_a_review_shows_the_change_and_vouches_only_for_what_it_showed(browser, handbook, api, add):
    written(api, "Ask at the desk.", "visitors")
    add(handbook, visitors("robin7"))
    refresh.refresh(handbook.pk)
    page, tab = html.fromstring(browser.get(address()).text), editor(browser)
    assert (
        page.xpath("//del/text() | //ins/text()") == [" bluebird42.", " robin7."]
        and "Save as checked" in tab.confirmation
    )
    add(handbook, visitors("wren9"))
    assert "wren9" in tab.submit().text and answer(api)["verified"] is None
    tab.submit()
    refresh.refresh(handbook.pk)
    assert answer(api)["text"] == "Ask at the desk." and Fix.objects.get().sources.count() == 1


def test_the_page_says_whom_an_answer_reaches(browser, handbook, api, person):
    rita = person("rita")
    restrict(handbook, "visit", Audience(), True)
    written(api, "It is bluebird42.")
    assert "Restricted" in browser.get(ANSWERS).text and "It inherits restrictions" in browser.get(address()).text
    editor(browser).submit(text="Ask Kim.")
    assert answer(rita)["verified"] is None
    editor(browser).submit(inherit=False)
    assert answer(rita)["text"] == "Ask Kim." and "It reaches everyone" in browser.get(address()).text


def test_a_page_from_before_a_restriction_was_lost_does_not_vouch(browser, handbook, api, person):
    restrict(handbook, "visitors", Audience())
    written(api, "It is bluebird42.")
    rita, tab = person("rita"), editor(browser)
    api.delete(f"/api/v1/collections/notes/documents/{handbook.documents.get(source='visitors').pk}/")
    refused = tab.submit(text="It is still bluebird42.").text
    assert "which has been deleted" in refused and "It reaches everyone" in refused and not answer(rita)["verified"]
    tab.submit()
    assert answer(rita)["text"] == "It is still bluebird42."


def test_only_shared_fixes_are_listed_and_retired(browser, api, person):
    corrected(person("cole", Role.CONTRIBUTOR))
    corrected(person("rita"), "pin", "oslo", "Where do I park in Oslo?")
    edited(api, run_of(api, "What is paid for mileage?"), {"op": "rate", "value": 1})
    (row,) = html.fromstring(browser.get(f"{ANSWERS}fixes/?state=all").text).xpath("//ul[@class='rows fixes']/li")
    assert WIFI in row.text_content() and "cole" in row.text_content()
    others = Fix.objects.exclude(question=WIFI)
    assert [browser.post(f"{ANSWERS}{fix.pk}/retire/").status_code for fix in others] == [404, 404]
    Tab(browser, f"{ANSWERS}fixes/", action("retire/")).submit()
    assert not any(item["pinned"] for item in run_of(api, WIFI)["evidence"])
    Tab(browser, f"{ANSWERS}fixes/?state=retired", action("bring-back/")).submit()
    assert any(item["pinned"] for item in run_of(api, WIFI)["evidence"])


def test_a_file_is_imported_and_exported(browser):
    def send(text):
        return browser.post(f"{ANSWERS}import/", {"file": SimpleUploadedFile("a.csv", text.encode())}, follow=True).text

    assert "Nothing was imported. Row 2" in send("question,answer\nTea?,\n")
    assert "Choose a file." in browser.post(f"{ANSWERS}import/").text
    assert "New: 31." in send("question,answer\n" + "".join(f"Room {at}?,=A{at}\n" for at in range(31)))
    assert "Room 0?" in browser.get(f"{ANSWERS}?page=2").text
    assert "Room 30?,'=A30," in browser.get(f"{ANSWERS}?export=csv").text


def test_the_list_shows_an_answer_without_its_markup(browser, handbook, api):
    written(api, "On the **10th**,\nsee [pay](https://example.com).\n\n- `max_size` is 2*3 <b>\n\n**注意：**访客")
    page = html.fromstring(browser.get(reverse("verified", args=["notes"])).text)
    assert page.xpath("//p[@class='gist']/text()") == ["On the 10th, see pay. max_size is 2*3 <b> 注意：访客"]


def test_saving_says_when_a_source_restricts_the_answer(browser, handbook, api):
    written(api, "Ask at the desk.", "visitors")
    assert "The answer is saved." in editor(browser).submit(text="Ask Kim.").text
    api.post("/api/v1/collections/notes/restrictions/", {"source": "visitors"})
    assert "Saved, but only for people who may read" in editor(browser).submit(text="Ask Lee.").text
