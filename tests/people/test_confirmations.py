"""A destructive form says how much it deletes, and deletes no more."""

import pytest

from feedback.models import Event, Review, Template
from feedback.schemas import template_spec
from feedback.store import authoring
from search.collections import actions as collections
from search.connectors.models import Source
from search.models import Collection, Run
from tests.tabs import Tab, action, field

REFUSED = "Nothing was deleted"
ERASE_ALL = field("newest")


@pytest.fixture
def owner(db, person):
    return person("olive")


@pytest.fixture
def olive(owner, signed_in):
    return signed_in(owner)


@pytest.fixture
def notes(owner):
    return collections.create(owner, "notes")


@pytest.fixture
def run(notes, owner):
    return Run.objects.create(collection=notes, user=owner, question="Why?", limit=1, status="done")


@pytest.fixture
def log(run):
    def log(question="About ducks?", **fields):
        about = {"collection": run.collection, "user": run.user, "run": run, "seen": run.pk, "family": run.family}
        return Event.objects.create(**about, question=question, **{"stage": "answer", "kind": "copy"} | fields)

    return log


def undo(log, event):
    return log(event.question, kind="undo", retracts=event, data={"edit": "", "op": "rate"})


def test_erase_all_takes_what_the_filtered_list_showed(olive, log):
    geese = log("About geese?")
    log(), log()
    tab = Tab(olive, "/feedback/?q=ducks", ERASE_ALL)
    assert tab.confirmation == "Erase 2 events, and what they taught?"
    later = log()
    assert tab.submit().redirect_chain == [("/feedback/?q=ducks", 302)]
    assert set(Event.objects.all()) == {geese, later}


@pytest.mark.parametrize("form", [ERASE_ALL, field("event")])
@pytest.mark.parametrize("shown", ["rate", "undo"])
def test_an_undo_is_counted_with_its_correction(olive, log, form, shown):
    rating = log(kind="rate", data={"value": 1})
    stale = Tab(olive, "/feedback/", form)
    assert stale.confirmation == "Erase 1 event, and what it taught?"
    undo(log, rating)
    assert REFUSED in stale.submit().text
    assert Event.objects.count() == 2
    tab = Tab(olive, f"/feedback/?kind={shown}", form)
    assert tab.confirmation.startswith("Erase 2 events")
    tab.submit()
    assert not Event.objects.exists()


def check(olive, path, form, says, grow, exists, **typed):
    """`says` is part of the confirmation once `grow` has added something."""
    stale = Tab(olive, path, form)
    assert says not in stale.confirmation
    grow()
    assert REFUSED in stale.submit(**typed).text
    assert exists()
    tab = Tab(olive, path, form)
    assert says in tab.confirmation
    tab.submit(**typed)
    assert not exists()


def test_a_collection(olive, notes):
    notes.documents.create(source="a")
    notes.jobs.create(source="a")

    def grow():
        notes.jobs.create(source="b")

    check(
        olive, "/c/notes/settings/", field("confirm"), "2 documents", grow, Collection.objects.exists, confirm="notes"
    )


def test_a_source(olive, notes):
    source = notes.sources.create(kind="site", location="https://example.com/", minutes=7, paused=True)

    def grow():
        source.entries.create(name="a", digest="0")
        notes.documents.create(source="a")

    check(olive, f"/c/notes/synced/{source.pk}/", field("keep"), "1 document is", grow, Source.objects.exists)


def test_a_question(olive, run):
    def grow():
        Run.objects.create(collection=run.collection, user=run.user, limit=1, parent=run, family=run.family)

    check(olive, "/history/", action("/delete/"), "2 versions", grow, Run.objects.exists)


def test_an_agents_feedback(olive, log):
    check(olive, "/agent/", action("/reset/"), "1 event?", lambda: log(actor="agent"), Event.objects.exists)


def test_a_template(olive, owner, person):
    content = {"title": "Cuts", "patterns": ["about {a}"], "steps": [{"op": "cut", "position": 2}]}
    template = authoring.create(owner, template_spec.checked(content))

    def grow():
        Review.objects.create(template=template, user=person("rita"), stars=4)

    exists = Template.objects.filter(author=owner).exists
    check(olive, f"/store/{template.pk}/", action("/delete/"), "its 1 version? Its 1 review", grow, exists)


def test_an_account(olive, owner, notes):
    def grow():
        collections.create(owner, "more")

    form, exists = field("username"), Collection.objects.exists
    check(olive, "/accounts/erase/", form, "Collections2", grow, exists, username="olive")
