"""The inbox without JavaScript, and what those who asked are told."""

import pytest
from django.core.files.base import ContentFile
from lxml import html

from search.ingest import actions, intake, worker
from search.runs import execution
from tests.feedback.driving import run_of
from tests.feedback.fixes.driving import REWORDED, WIFI, answer, corrected, written
from tests.feedback.inbox.driving import PAGE, TORTOISE, disliked, passage, settled, undo, wordings
from tests.tabs import Tab, action

BETTER = "has a better answer now"


def form_of(client, item, path=PAGE):
    return Tab(client, path, action(f"/inbox/{item['id']}/") + " and @method='post'")


@pytest.fixture
def rita(person):
    return person("rita")


def test_settling_leads_to_the_next_item_and_offers_undo(rita, inbox, browser):
    run_of(rita, TORTOISE)
    disliked(rita)
    (first, second), olive = inbox(), browser("olive")
    assert "2 questions in the inbox need you" in olive.get("/c/notes/").text
    assert "inbox" not in browser("rita").get("/c/notes/").text
    assert PAGE in olive.get("/c/notes/insights/").text
    reply = form_of(olive, first).submit(verify=passage(first, "visitors"))
    assert reply.redirect_chain == [(f"{PAGE}?item={second['id']}#item-{second['id']}", 302)]
    assert "The passage is now the verified answer." in reply.text and "bluebird42" in answer(rita)["text"]
    assert Tab(olive, PAGE, action("/undo/")).submit().redirect_chain == [
        (f"{PAGE}?item={first['id']}#item-{first['id']}", 302)
    ]
    assert answer(rita)["verified"] is None


def test_wordings_are_ticked_until_the_owner_unticks_one(rita, inbox, browser):
    disliked(rita)
    disliked(rita, REWORDED)
    tab = form_of(browser("olive"), inbox()[0])
    assert set(tab.form.fields["ticked"]) == {WIFI, REWORDED}
    assert tab.submit(action="write", ticked=WIFI).status_code == 400
    tab.submit(action="write", text="Ask Kim.")
    assert [wordings(item) for item in inbox()] == [[REWORDED]]


def test_a_wording_that_came_after_the_page_is_not_unticked(rita, inbox, browser):
    disliked(rita)
    tab = form_of(browser("olive"), inbox()[0])
    disliked(rita, REWORDED)
    assert wordings(inbox()[0]) == [WIFI, REWORDED]
    tab.submit(action="write", text="Ask Kim.")
    assert answer(rita, REWORDED)["text"] == "Ask Kim." and inbox() == []


def test_an_error_keeps_what_was_typed(api, rita, inbox, browser):
    disliked(rita)
    [item], typed = inbox(), "<b>Kim</b> knows"
    tab = form_of(browser("olive"), item)
    reply = tab.submit(action="write", text=typed, cites=2**60)
    assert reply.status_code == 400 and "A source has changed or gone." in reply.text
    assert tab.form.fields["text"] == typed
    settled(api, item, "dismiss")
    reply = browser("olive").post(f"{PAGE}{item['id']}/", {"action": "write", "text": typed})
    assert "settled already" in reply.text and "&lt;b&gt;Kim&lt;/b&gt; knows" in reply.text


def test_a_passage_that_was_added_later_can_be_found(handbook, add, rita, inbox, browser):
    run_of(rita, TORTOISE)
    add(handbook, [{"source": "pets", "text": "Kim looks after the reptile."}])
    [item] = inbox()
    tab = form_of(browser("olive"), item, f"{PAGE}{item['id']}/?q=reptile")
    tab.submit(verify=tab.form.xpath(".//button[@name='verify']/@value")[0])
    assert answer(rita, TORTOISE)["text"] == "Kim looks after the reptile."


def test_a_withdrawn_documents_words_are_not_shown(handbook, rita, inbox, browser):
    corrected(rita, "verify")
    inbox()
    handbook.documents.update(withdrawn="2026-01-01T00:00Z")
    page = browser("olive").get(PAGE).text
    assert WIFI in page and "bluebird" not in page and "Monday" not in page


def test_those_who_asked_see_that_it_was_settled(api, rita, person, inbox, browser, monkeypatch):
    monkeypatch.setattr(execution, "start", lambda run: execution.execute(run))
    path, _ = f"/runs/{disliked(rita)['id']}/", person("sam")
    [item], ritas = inbox(), browser("rita")
    assert BETTER not in ritas.get(path).text
    settlement = settled(api, item, "verify", passages=[passage(item, "visitors")])
    assert [BETTER in ritas.get("/c/notes/").text for _ in range(2)] == [True, False]
    assert "Better answer" in ritas.get("/history/").text and BETTER not in browser("sam").get(path).text
    again = Tab(ritas, path, "contains(@class, 'settled')").submit()
    assert "bluebird42" in again.context["turn"].record.answer and BETTER not in again.text
    undo(api, settlement)
    assert BETTER not in ritas.get(path).text


@pytest.mark.parametrize("cites", [True, False])
def test_they_are_not_told_of_an_answer_that_they_may_not_read(api, rita, inbox, browser, cites):
    path = f"/runs/{disliked(rita)['id']}/"
    [item] = inbox()
    settled(api, item, "write", text="It is bluebird42.", passages=[passage(item, "visitors")] if cites else [])
    api.post("/api/v1/collections/notes/restrictions/", {"source": "visitors"})
    for page in (path, "/c/notes/", "/history/"):
        assert "etter answer" not in browser("rita").get(page).text


def test_a_reader_is_told_that_their_correction_was_accepted(api, rita, inbox, browser):
    corrected(rita)
    [item] = inbox()
    assert "rita proposes" in browser("olive").get(PAGE).text
    form_of(browser("olive"), item).submit(accept=item["proposals"][0]["id"])
    assert "Your correction now holds for everyone." in browser("rita").get("/c/notes/").text


def test_an_accepted_correction_from_a_restricted_source_is_not_said_to_hold_for_everyone(api, rita, inbox, browser):
    api.post("/api/v1/collections/notes/restrictions/", {"source": "visitors", "users": ["rita"]})
    corrected(rita)
    [item] = inbox()
    reply = form_of(browser("olive"), item).submit(accept=item["proposals"][0]["id"])
    for page in (reply.text, browser("rita").get("/c/notes/").text):
        assert "people who may read the restricted documents" in page and "holds for everyone" not in page


def test_a_quote_whose_passage_was_rewritten_leads_to_a_new_source(handbook, add, api, inbox, browser):
    corrected(api, "verify")
    add(handbook, [{"source": "visitors", "text": "Reception hands each guest a wifi voucher."}])
    [item], olive = inbox(), browser("olive")
    page = olive.get(PAGE).text
    assert "no longer in the document" in page and "source is gone" not in page and "Still right" not in page
    [link] = html.fromstring(page).xpath("//a[contains(., 'Choose a new source')]/@href")
    tab = Tab(olive, link.partition("#")[0], ".//*[@id='sources']")
    tab.submit(sources=tab.form.xpath(".//label[contains(., 'voucher')]/input/@value"))
    assert inbox() == [] and answer(api)["verified"]["id"] == item["stale"]["id"] and "voucher" in answer(api)["text"]


def test_a_written_answer_that_lost_its_passage_may_still_be_right(handbook, add, api, inbox, browser):
    written(api, "Ask Kim.", "visitors")
    add(handbook, [{"source": "visitors", "text": "Reception hands each guest a wifi voucher."}])
    [item], olive = inbox(), browser("olive")
    assert "Still right" in olive.get(PAGE).text
    assert "原来的内容" in olive.get(PAGE, headers={"Accept-Language": "zh-hans"}).text
    form_of(olive, item).submit(action="renew")
    assert answer(api)["text"] == "Ask Kim."


def test_a_preview_opens_at_the_best_sentence_and_does_not_repeat_the_title(handbook, rita, inbox, browser):
    filler = "Staff sign the book at the front desk each morning. " * 5
    text = f"# Pets\n\n{filler}Kim feeds the tortoise at nine. Dogs stay outside."
    actions.submit(handbook, [intake.from_file(ContentFile(text.encode(), "pets.md"))])
    worker.drain(handbook.pk, 600)
    disliked(rita, TORTOISE)
    [item] = inbox()

    def candidate(path):
        return html.fromstring(browser("olive").get(path).text).xpath("//li[.//a='Pets']")[0]

    assert candidate(PAGE).xpath(".//summary/span/text()")[0] == "… Kim feeds the tortoise at nine. Dogs stay outside."
    assert candidate(PAGE).text_content().count("Pets") == 1 and filler in candidate(PAGE).text_content()
    assert candidate(f"{PAGE}{item['id']}/?q=dogs").xpath(".//summary/span/text()")[0] == "… Dogs stay outside."


def test_only_the_current_item_is_open(rita, inbox, browser):
    disliked(rita)
    run_of(rita, TORTOISE)
    first, second = (item["id"] for item in inbox())
    for query, current in (("", first), (f"?item={second}", second), ("?item=x", first), ("?item=0", first)):
        page = html.fromstring(browser("olive").get(PAGE + query).text)
        assert page.xpath("//article[details/@open]/@id") == [f"item-{current}"]


def test_people_count_first_and_then_what_a_person_said(rita, person, inbox):
    corrected(rita)
    for _ in range(2):
        run_of(rita, TORTOISE)
    assert [wordings(item) for item in inbox()] == [[WIFI], [TORTOISE]]
    run_of(person("sam"), TORTOISE)
    assert [wordings(item) for item in inbox()] == [[TORTOISE], [WIFI]]


def test_a_member_is_told_that_the_owners_will_see_a_thumbs_down(rita, person, browser):
    def is_told(name, run):
        return "The owners will see" in browser(name).get(f"/runs/{run['id']}/").text

    run = disliked(rita)
    assert is_told("rita", run) and not is_told("olive", run)
    assert not is_told("rita", disliked(rita, learn=False)) and not is_told("sam", disliked(person("sam", None)))
