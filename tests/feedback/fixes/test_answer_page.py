"""What an asker sees of corrections, and the two ways to give the answer."""

import html
import re

import pytest
from django.test import Client

from feedback import refresh
from feedback.few_shot import export
from feedback.models import Fix
from feedback.training.generator import answers
from search.models import Role, Run
from search.runs import execution
from search.runs.presentation.plain_text import plain_text
from tests.feedback.driving import edited, item, run_of
from tests.feedback.fixes.driving import WIFI, answer, corrected, written
from whetstone.integrations.answer_markdown import Writer

HOSTILE = "<script>alert(1)</script> ![x](http://h/i.png) [y](javascript:alert(1))"


@pytest.fixture
def browser(handbook, django_user_model):
    def browser(name):
        client = Client()
        client.force_login(django_user_model.objects.get(username=name))
        return client

    return browser


def shown(client, run, path=""):
    reply = client.get(f"/runs/{run['id']}/{path}")
    assert reply.status_code == 200
    return reply.text


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def press(client, page, label):
    """The page after the first button with that label."""
    buttons = re.findall(r'<button[^>]* form="edit" name="edits" value="([^"]*)"[^>]*>(.*?)</button>', page)
    edits = next(html.unescape(value) for value, inside in buttons if words(inside) == label)
    action = re.search('<form id="edit" method="post" action="([^"]*)"', page)[1]
    return client.post(action, {"edits": edits, "back": "run"}, follow=True).text


def test_a_verified_answer_comes_first_with_its_author_question_and_sources(api, person, browser):
    written(api, "It is **bluebird42**:\n\n- join `Lobby`\n\n| Floor | Net |\n|---|---|\n| 2 | Lobby |", "visitors")
    run = run_of(person("rita"), WIFI)
    page = shown(browser("rita"), run)
    assert re.search(rf"Verified answer Written by olive \w+.*Written for the question: {WIFI}", words(page))
    assert "<strong>bluebird42</strong>" in page and "<li>join <code>Lobby</code></li>" in page
    assert re.search(r'<td>Lobby&#8288;<a class="cite"[^>]*Source 1: visitors', page)
    assert page.index("Verified answer") < page.index('class="sources"')
    assert "User's wording" not in html.unescape(page) and "Quoted" not in page
    copied = html.unescape(re.search('data-copy="([^"]*)"', page)[1])
    assert copied.startswith("Verified by olive on ") and copied.endswith("[1] visitors")

    aside = press(browser("rita"), page, "Not what I asked")
    assert "Verified answer" not in aside and "set aside" in aside and "changed every Monday" in aside
    assert "Verified answer" in press(browser("rita"), aside, "Undo")


@pytest.mark.parametrize(
    ("role", "learn", "before", "title", "after"),
    [
        (Role.CONTRIBUTOR, True, "for everyone who asks this", "Verified answer", "Saved for everyone"),
        (Role.READER, True, "an owner will review it", "Your answer, waiting for an owner", "An owner will review"),
        (None, True, "only for you", "Your answer", "Saved for you only"),
        (Role.CONTRIBUTOR, False, "only in this private search", "Your answer", "Saved in this private search"),
    ],
)
def test_the_page_says_whom_a_correction_reaches(person, browser, role, learn, before, title, after):
    run, rita = run_of(person("rita", role), WIFI, learn=learn), browser("rita")
    assert before in shown(rita, run) and before in shown(rita, run, "debug/")
    page = press(rita, shown(rita, run), "This is the answer")
    assert f"{title} Chosen by rita" in words(page) and after in page
    assert ("Verified" in page) == (title == "Verified answer") and Fix.objects.count() == learn
    assert "The correction is undone." in press(rita, page, "Undo") and not Fix.objects.exists()


def test_debug_mode_offers_each_passage_as_the_answer(api, browser):
    run, olive = run_of(api, WIFI), browser("olive")
    row = re.search(
        rf'(?s)id="more-{item(run, "visitors")["passage"]}".*?</details>', page := shown(olive, run, "debug/")
    )
    assert "Verified answer" in press(olive, re.search('<form id="edit".*', page)[0] + row[0], "This is the answer")
    assert "bluebird42" in answer(api)["text"]


def test_a_visitors_answer_is_their_own(handbook):
    visitor = Client()
    page = visitor.get(f"/runs/{run_of_visitor(visitor)}/").text
    assert "Your answer" in press(visitor, page, "This is the answer")
    assert "Your answer" in visitor.get(f"/runs/{run_of_visitor(visitor)}/").text


def run_of_visitor(visitor):
    visitor.post("/c/notes/", {"question": WIFI})
    run = Run.objects.latest("created")
    execution.execute(run)
    return run.pk


def test_an_owner_sees_a_readers_answer_as_waiting_and_can_make_it_everyones(person, browser):
    child = written(person("rita"), "It is bluebird42.", "visitors")
    page, passage = shown(browser("olive"), child), item(child, "visitors")["passage"]
    assert "A reader's answer, waiting for an owner Written by rita" in words(page) and "Saved" not in page
    assert "It is bluebird42.</textarea>" in page and re.findall(r'value="(\d+)" checked', page) == [str(passage)]
    form = {"text": "It is\r\nbluebird42.", "question": "Guest wifi?", "passages": [passage]}
    assert "Saved for everyone" in browser("olive").post(f"/runs/{child['id']}/answer/", form, follow=True).text
    served = answer(person("sam"))
    assert (served["text"], served["verified"]["question"]) == ("It is\nbluebird42.", "Guest wifi?")


def test_each_other_correction_gets_a_line(api, person, browser):
    carl = person("carl", Role.CONTRIBUTOR)
    corrected(carl, "exclude", "rotation")
    edited(api, run_of(api, WIFI), {"op": "add_subquery", "text": "passphrase"})
    corrected(carl)
    page = shown(browser("olive"), run_of(api, WIFI))
    for line in ("You corrected what is searched for.", "carl pinned a source", "carl excluded a source"):
        assert line in page
    assert page.count("Not what I asked") == 1 and "Verified" not in page
    assert "carl" not in words(press(browser("olive"), page, "Not what I asked"))


def test_to_undo_anothers_correction_changes_only_ones_own_version(api, person, browser):
    child, sam = corrected(api, "verify"), person("sam")
    for path in ("", "debug/"):
        assert "only your own version" in shown(browser("sam"), child, path)
        assert "only your own version" not in shown(browser("olive"), child, path)
    assert "Undone in your own version only" in press(browser("sam"), shown(browser("sam"), child), "Undo")
    assert answer(sam)["verified"]["author"] == "olive"


def test_a_written_answer_takes_the_place_of_a_sentence_rewritten_before(api, browser):
    child = edited(api, run_of(api, WIFI), {"op": "rewrite_sentence", "sentence": "s1", "text": "Nobody knows."})
    page = shown(browser("olive"), edited(api, child, {"op": "write_answer", "text": "It is bluebird42."}))
    assert "Verified answer" in page and "Nobody knows." not in page


def test_hostile_text_stays_text(api, browser):
    run, olive = run_of(api, WIFI), browser("olive")
    child = olive.post(f"/runs/{run['id']}/answer/", {"text": f"</textarea>{HOSTILE}", "question": HOSTILE}).url
    for url in (child, f"{child}debug/", f"{child}compare/", f"/runs/{run_of(api, WIFI)['id']}/", "/feedback/"):
        page = olive.get(url).text
        assert "&lt;script&gt;alert" in page and not re.search('<script>|<img|href="javascript', page), url


@pytest.mark.parametrize(
    ("wrong", "why"),
    [
        ({"text": "Kept. " * 1000}, "Use at most 5000 characters."),
        ({"question": " "}, "This field is required."),
        ({"passages": ["999999"]}, "no such passage"),
        ({"passages": ["x"]}, "valid integer"),
    ],
)
def test_a_refused_answer_keeps_what_was_typed(api, browser, wrong, why):
    run = run_of(api, WIFI)
    form = {"text": "Kept.", "question": "Kept too?", "passages": [item(run, "oslo")["passage"]]} | wrong
    reply = browser("olive").post(f"/runs/{run['id']}/answer/", form)
    assert reply.status_code == 400 and why in reply.text and 'class="write" open' in reply.text
    assert f"{form['text']}</textarea>" in reply.text and f'value="{form["question"]}"' in reply.text
    assert ('" checked><span class="number">' in reply.text) == ("passages" not in wrong)
    assert not Fix.objects.exists()


def test_an_answer_without_evidence_shows_everywhere(make_collection, api, owner):
    collection, olive = make_collection([{"source": "a", "text": "Ducks eat snails."}]), Client()
    olive.force_login(owner)
    run = run_of(api, WIFI, filters={"sources": ["none"]})
    assert run["evidence"] == [] and 'id="sources"' in shown(olive, run) and 'id="write"' in shown(olive, run)
    child = edited(api, run, {"op": "write_answer", "text": "Ask **Kim**."})
    liked = edited(api, child, {"op": "rate", "value": 1})
    assert "It cites no source." in shown(olive, liked)
    assert "<strong>Kim</strong>" in shown(olive, liked, "debug/") and "**Kim**" in shown(olive, liked, "compare/")
    refresh.refresh(collection.pk)
    assert list(export.rows(collection, "sft")) == []
    assert answers.load_answers(collection, 2**31, set()) == []
    assert api.get(f"/api/v1/runs/{liked['id']}/explanation/").status_code == 200


NARROWED, ADVICE = "may read the restricted documents that it draws on", "Cite an open source to avoid that."


def restrict(api, source, *users):
    assert api.post("/api/v1/collections/notes/restrictions/", {"source": source, "users": users}).status_code == 201


@pytest.mark.parametrize("role", [Role.CONTRIBUTOR, Role.READER])
@pytest.mark.parametrize(("cites", "narrowed"), [([], True), (["rotation"], True), (["visitors"], False)])
def test_the_page_says_when_restrictions_narrow_an_answer(api, person, browser, role, cites, narrowed):
    carl, sam = person("carl", role), person("sam")
    restrict(api, "rotation", "carl")
    run = run_of(carl, WIFI)
    form = shown(browser("carl"), run)
    assert ADVICE in form and "hold for everyone" not in form and words(form).count(" Restricted ") == 1
    receipt = re.search('receipt" role.*', shown(browser("carl"), written(carl, "Ask Kim.", *cites)))[0]
    assert (NARROWED in receipt, "for everyone" in receipt, ADVICE in receipt) == (narrowed, not narrowed, not cites)
    assert bool(answer(sam)["verified"]) == (role == Role.CONTRIBUTOR and not narrowed)


def test_no_restriction_is_mentioned_that_does_not_apply(api, person, browser):
    carl = person("carl", Role.CONTRIBUTOR)
    restrict(api, "rotation")
    assert ADVICE not in shown(browser("carl"), run_of(carl, WIFI))
    assert "Saved for everyone" in shown(browser("carl"), written(carl, "Ask Kim."))
    assert ADVICE not in shown(browser("olive"), run_of(api, WIFI, learn=False))


def test_the_reader_says_whom_its_documents_words_reach(api, handbook, browser):
    restrict(api, "rotation")
    run = run_of(api, WIFI)
    for source, reach in (("rotation", "only for people who may read it"), ("visitors", "hold for everyone")):
        document = handbook.documents.get(source=source)
        assert reach in browser("olive").get(f"/c/notes/documents/{document.pk}/?run={run['id']}").text


def test_a_closest_match_is_verified_only_for_a_similar_question(api, browser):
    written(api, "Kim feeds it at nine.", question="Who feeds the tortoise?")
    run = run_of(api, "who looks after the office tortoise's food")
    assert not run["answer"]["verified"]["holds"]
    for path in ("", "debug/"):
        page = shown(browser("olive"), run, path)
        assert "Verified for a similar question Written by olive" in words(page)
        assert "Verified answer" not in page and "standing verified" not in page
    stored = Run.objects.get(pk=run["id"])
    for text in (plain_text(stored, lambda statement: ""), Writer("http://testserver").more(stored)):
        assert "Verified for a similar question by olive" in text and "Verified by" not in text
    assert "standing verified" in shown(browser("olive"), run_of(api, "Who feeds the tortoise?"))
