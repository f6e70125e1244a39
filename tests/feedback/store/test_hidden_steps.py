"""An author's edit keeps the steps that are hidden from them, and shows nothing of those."""

import pytest
from django.test import Client

from feedback.models import Template
from feedback.schemas import template_spec
from feedback.store import authoring, queries
from search.collections import actions as collections
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from tests.search.samples import delete_document
from tests.tabs import Tab, field

STEPS = [
    {"op": "pin", "passage": {"source": "kestrel.md", "quote": "Zebrafinch buys it."}},
    {"op": "pin", "passage": {"source": "kestrel.md", "quote": "Zebrafinch pays."}},
    {"op": "filter", "exclude_sources": ["kestrel.md", "open.md"]},
    {"op": "cut", "position": 2},
]


@pytest.fixture
def notes(db, member):
    notes = collections.create(member("olive"), "notes")
    for source in ("kestrel.md", "open.md"):
        notes.documents.create(source=source)
    return notes


@pytest.fixture
def author(notes, member):
    return member("rita", notes)


@pytest.fixture
def browser(author):
    client = Client()
    client.force_login(author)
    return client


@pytest.fixture
def template(notes, author):
    content = {"title": "Sales", "patterns": ["about {a}"], "steps": STEPS}
    return authoring.create(author, template_spec.checked(content), notes.pk)


def latest(template):
    return Template.objects.get(pk=template.pk).latest


def put(browser, template, change):
    here = f"/api/v1/templates/{template.pk}/"
    content = browser.get(f"{here}export/").json()
    reply = browser.put(here, content | change(content), "application/json")
    assert reply.status_code == 200, reply.content
    return reply


@pytest.mark.parametrize("through", ["page", "api"])
@pytest.mark.parametrize("cause", ["restricted", "renamed and restricted", "removed from the collection"])
def test_a_new_title_keeps_the_steps(notes, template, author, browser, cause, through):
    document = notes.documents.get(source="kestrel.md")
    if cause == "removed from the collection":
        notes.memberships.all().delete()
    else:
        restrict(notes, "kestrel.md", Audience())
    if cause == "renamed and restricted":
        notes.documents.filter(pk=document.pk).update(source="moved.md")
        restrict(notes, "moved.md", Audience())

    path = f"/store/{template.pk}/edit/"
    if through == "page":
        shown = browser.get(path).text + Tab(browser, path, field("title")).submit(title="Deals").text
    else:
        shown = put(browser, template, lambda content: {"title": "Deals"}).text
    assert "Deals" in shown and "kestrel" not in shown and "Zebrafinch" not in shown

    notes.restrictions.all().delete()
    notes.memberships.get_or_create(user=author)
    opened = queries.own(author, template.pk).unlocked_spec()
    assert (opened.title, list(opened.steps)) == ("Deals", STEPS)
    delete_document(document)
    assert "Zebrafinch" not in str(latest(template).data)


def test_one_of_two_hidden_steps_can_be_taken_out(notes, template, browser):
    restrict(notes, "kestrel.md", Audience())
    tab = Tab(browser, f"/store/{template.pk}/edit/", field("title"))
    tab.submit(others=tab.form.xpath(".//*[@name='others']/@value")[1:])
    assert latest(template).spec.others == STEPS[1:]


def test_a_new_step_cannot_name_a_hidden_document(notes, template, browser):
    restrict(notes, "kestrel.md", Audience())
    guess = {"op": "pin", "passage": {"source": "kestrel.md", "quote": "A guess."}}
    put(browser, template, lambda content: {"steps": [*content["steps"], guess]})
    assert latest(template).spec.others == [*STEPS, {"op": "pin", "passage": {"source": "", "quote": ""}}]
