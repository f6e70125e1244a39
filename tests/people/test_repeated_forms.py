"""A form that is sent twice makes one thing."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from feedback.models import Template
from feedback.schemas import template_spec
from feedback.store import authoring
from search.collections import actions as collections
from search.connectors.models import Source
from search.models import Collection, Invitation, Receipt, Run
from tests.tabs import Tab, action, field
from whetstone.accounts.models import Token

TEMPLATE = {"title": "Cuts", "patterns": ["about {a}"], "steps": [{"op": "cut", "position": 2}]}


@pytest.fixture
def owner(db, person):
    return person("olive")


@pytest.fixture
def olive(owner, signed_in, monkeypatch):
    monkeypatch.setattr("search.runs.execution.start", lambda run: None)
    collections.create(owner, "notes")
    return signed_in(owner)


@pytest.mark.parametrize(
    ("model", "path", "form", "typed"),
    [
        (Collection, "/collections/", field("slug"), {"name": "Birds"}),
        (Invitation, "/c/notes/members/", action("/invitations/"), {}),
        (Token, "/accounts/", field("name"), {"name": "nightly"}),
        (Run, "/c/notes/", field("question"), {"question": "Why?"}),
    ],
)
def test_a_repeat_makes_nothing_and_a_new_page_makes_another(olive, model, path, form, typed):
    before, tab = model.objects.count(), Tab(olive, path, form)
    assert [tab.submit(**typed).status_code for _ in range(2)] == [200, 200]
    assert model.objects.count() == before + 1
    Tab(olive, path, form).submit(**typed)
    assert model.objects.count() == before + 2


def test_a_repeat_leads_where_the_first_did_and_other_words_are_no_repeat(olive):
    tab = Tab(olive, "/collections/", field("slug"))
    places = [tab.submit(name=name).redirect_chain[0][0] for name in ("Birds", "Birds", "Bees")]
    assert places == ["/c/birds/", "/c/birds/", "/c/bees/"]


def test_a_source_is_added_once_without_an_error(olive, free_port):
    tab = Tab(olive, "/c/notes/synced/", field("depth"))
    replies = [tab.submit(kind="site", location=f"http://127.0.0.1:{free_port}/") for _ in range(2)]
    assert ([each.status_code for each in replies], Source.objects.count()) == ([200, 200], 1)


def test_a_template_is_imported_once_and_forked_once(olive, owner):
    tab = Tab(olive, "/store/", action("/import/"))
    for _ in range(2):
        tab.submit(file=SimpleUploadedFile("cuts.json", json.dumps(TEMPLATE).encode()))
    assert Template.objects.filter(author=owner).count() == 1
    original = authoring.create(owner, template_spec.checked(TEMPLATE))
    for _ in range(2):
        olive.post(f"/store/{original.pk}/fork/", dict(tab.form.form_values()))
    assert Template.objects.filter(forked_from=original).count() == 1


def test_a_secret_is_not_kept_for_the_repeat(olive):
    tab = Tab(olive, "/accounts/", action("/tokens/"))
    token = tab.submit().context["new_token"]
    repeat = tab.submit().text
    assert "shown only once" in repeat
    assert token not in repeat + str(list(Receipt.objects.values()))


@pytest.mark.django_db(transaction=True)
def test_posts_at_the_same_moment_make_one(olive, owner, signed_in):
    form = dict(Tab(olive, "/collections/", field("slug")).form.form_values()) | {"name": "Birds"}

    def post(client):
        try:
            return client.post("/collections/", form).url
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(post, [signed_in(owner) for _ in range(4)])) == {"/c/birds/"}
    assert Collection.objects.filter(name="Birds").count() == 1
