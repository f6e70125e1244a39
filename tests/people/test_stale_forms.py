"""A form that has been open for a while writes what its user changed, and leaves what others changed since."""

import pytest
from django.contrib.auth.models import Group, User

from agents.models import Agent
from feedback.models import Review, Template, Use
from feedback.releases.actions import training_config
from feedback.schemas import template_spec
from feedback.store import authoring, queries
from search.collections import actions as collections
from search.inference.chat.server import Server
from search.models import Collection, Role
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from search.runs import language_model
from tests.search.inference.chat.scripted import ScriptedServer
from tests.tabs import Tab, field
from whetstone.accounts.forms import password_form, save_password

STEPS = [{"op": "cut", "position": 2}, {"op": "style", "length": "long"}, {"op": "filter", "after": "2020-01-01"}]


@pytest.fixture
def owner(db, person):
    return person("olive", is_staff=True)


@pytest.fixture
def notes(owner):
    return collections.create(owner, "notes", public=True)


@pytest.fixture
def two_tabs(owner, signed_in):
    client = signed_in(owner)
    return lambda path, holding: (Tab(client, path, holding), Tab(client, path, holding))


@pytest.fixture
def template(owner):
    return authoring.create(owner, template_spec.checked({"title": "Cuts", "patterns": ["about {a}"], "steps": STEPS}))


@pytest.mark.parametrize("after_an_error", [False, True])
def test_a_description_does_not_make_a_collection_public_again(notes, two_tabs, after_an_error):
    first, second = two_tabs("/c/notes/settings/", field("public"))
    first.submit(public=False, use_model=False)
    typed = {"description": "Birds", "memory": "on"}
    if after_an_error:
        assert second.submit(name="", **typed).status_code == 400
        typed = {"name": "notes"}
    second.submit(**typed)
    notes.refresh_from_db()
    assert (notes.public, notes.description) == (False, "Birds")
    assert notes.methods == {"planner": "rules", "answerer": "extractive", "memory": "on"}


def test_a_line_break_that_the_browser_drops_is_no_change(notes, two_tabs):
    Collection.objects.update(description="Ducks\nand geese")
    first, second = two_tabs("/c/notes/settings/", field("public"))
    first.submit(description="Swans")
    second.submit(name="Birds", description="Ducksand geese")
    assert Collection.objects.values_list("name", "description").get() == ("Birds", "Swans")


def test_a_field_that_the_page_did_not_show_is_not_written(notes, owner, two_tabs):
    Collection.objects.update(reranker="some/model")
    User.objects.update(is_staff=False)
    tab, _ = two_tabs("/c/notes/settings/", field("public"))
    User.objects.update(is_staff=True)
    tab.submit(description="Birds")
    assert Collection.objects.values_list("description", "reranker").get() == ("Birds", "some/model")


def test_a_damaged_form_writes_nothing(notes, owner, signed_in):
    form = {"name": "Birds", "languages": "auto", "baseline": "damaged"}
    assert signed_in(owner).post("/c/notes/settings/", form).status_code == 400
    assert Collection.objects.get().name == "notes"


def test_the_local_model(notes, two_tabs):
    first, second = two_tabs("/c/notes/settings/", field("teacher"))
    first.submit(local="", writes="on", level="both", generator="some/model")
    second.submit(local="", reader="fid")
    notes.refresh_from_db()
    assert (notes.generator, notes.methods) == ("some/model", {"answerer": "local", "level": "both", "reader": "fid"})


def test_the_language_model(two_tabs):
    with ScriptedServer(default="OK") as old, ScriptedServer(default="OK") as new:
        language_model.connect(Server("test-model", old.url, "old-key"))
        first, second = two_tabs("/settings/", field("model"))
        first.submit(base_url=new.url, api_key="new-key")
        second.submit(context_tokens=8000)
        assert language_model.saved() == Server("test-model", new.url, "new-key", 8000)

        assert second.submit(api_key="for-the-old").status_code == 400
        assert {request.headers["authorization"] for request in new.requests} == {"Bearer new-key"}
        language_model.disconnect()
        assert second.submit(context_tokens=9000).status_code == 400
        assert language_model.saved() is None


def test_a_source(notes, two_tabs):
    source = notes.sources.create(kind="site", location="https://example.com/", minutes=7, paused=True)
    first, second = two_tabs(f"/c/notes/synced/{source.pk}/", field("depth"))
    first.submit(depth=1, minutes=60)
    second.submit(pages=9)
    assert notes.sources.values_list("depth", "minutes", "pages").get() == (1, 60, 9)


@pytest.mark.parametrize("kind", ["username", "group"])
def test_a_members_role_is_not_given_back_and_nor_is_their_place(notes, person, two_tabs, kind):
    if kind == "username":
        members = person("rita", notes, Role.OWNER).memberships
    else:
        members = notes.group_memberships
        members.create(group=Group.objects.create(name="legal"), role=Role.OWNER)
    first, second = two_tabs("/c/notes/members/", f".//input[@name='{kind}'][@type='hidden'] and {field('role')}")
    first.submit(role=Role.READER)
    second.submit()
    assert members.get().role == Role.READER
    members.all().delete()
    assert "no longer a member" in second.submit(role=Role.CONTRIBUTOR).text
    assert not members.exists()


def test_a_restriction_does_not_readmit_someone(notes, person, two_tabs):
    ada, _, cat, dan = map(person, ("ada", "ben", "cat", "dan"))
    legal = Group.objects.create(name="legal")
    restriction = restrict(notes, "pay.txt", Audience.named(["ada", "ben"], ["legal"]))
    first, second = two_tabs("/c/notes/restrictions/?source=pay.txt", field("users"))
    first.submit(users="ada\ncat", groups="")
    assert second.submit(users="ada\nben\ndna").status_code == 400
    second.submit(users=second.form.fields["users"].replace("dna", "dan"))
    assert (set(restriction.users.all()), restriction.groups.count()) == ({ada, cat, dan}, 0)

    second.submit(source="bonus.txt", users="ada", groups="legal")
    assert Audience.from_restriction(notes.restrictions.get(source="bonus.txt")) == Audience({ada.pk}, {legal.pk})


def test_training(notes, two_tabs):
    first, second = two_tabs("/c/notes/training/", field("nightly"))
    first.submit(nightly=False)
    second.submit(policy="approval")
    assert (training_config(notes.pk).nightly, training_config(notes.pk).policy) == (False, "approval")


def test_the_agent(two_tabs):
    first, second = two_tabs("/agent/", field("enabled"))
    first.submit(enabled=False)
    second.submit(may_apply="on")
    assert Agent.objects.values_list("enabled", "may_apply").get() == (False, True)


def test_prices(two_tabs):
    first, second = two_tabs("/store/moderation/", field("prices"))
    first.submit(prices=False)
    second.submit()
    assert not queries.has_prices()


def test_a_template(template, two_tabs):
    first, second = two_tabs(f"/store/{template.pk}/edit/", field("title"))
    cut, style, dates = first.form.xpath(".//*[@name='others']/@value")
    first.submit(description="Short", searches="{a} price", others=[style, dates])
    assert second.submit(title="", others=[cut, dates]).status_code == 400
    second.submit(title="Dates")
    latest = Template.objects.get(pk=template.pk).latest.spec
    assert (latest.title, latest.description, latest.searches) == ("Dates", "Short", ["{a} price"])
    assert latest.others == STEPS[2:]


def test_publishing(template, owner, two_tabs):
    authoring.publish(queries.own(owner, template.pk), "everyone", 3, 1)
    first, second = two_tabs(f"/store/{template.pk}/publish/", field("visibility"))
    stored = Template.objects.filter(pk=template.pk).values_list("visibility", "price")
    first.submit(price=9)
    second.submit()
    assert stored.get() == ("everyone", 9)
    first.submit(visibility="private")
    assert "has changed since you looked" in second.submit(price=4).text
    assert stored.get() == ("private", 9)


def test_a_review(template, owner, person, signed_in):
    authoring.publish(queries.own(owner, template.pk), "everyone", 0, 1)
    rita = person("rita")
    Use.objects.create(template=template, user=rita, family="0" * 32, edits=[])
    path, client = f"/store/{template.pk}/", signed_in(rita)
    Tab(client, path, field("stars")).submit(do="review", text="Fine")
    first, second = Tab(client, path, field("stars")), Tab(client, path, field("stars"))
    assert Review.objects.get().stars == 5
    first.submit(do="review", stars=2)
    second.submit(do="review", text="Poor")
    assert Review.objects.values_list("stars", "text").get() == (2, "Poor")


def test_a_user_in_the_administration(person, two_tabs):
    ada = person("ada", is_staff=True)
    first, second = two_tabs(f"/admin/auth/user/{ada.pk}/change/", field("is_staff"))
    first.submit(is_staff=False)
    second.submit(is_active=False)
    ada.refresh_from_db()
    assert (ada.is_staff, ada.is_active) == (False, False)


def test_a_group_in_the_administration(person, two_tabs):
    ada, ben, cat, dan = map(person, ("ada", "ben", "cat", "dan"))
    legal = Group.objects.create(name="legal")
    legal.user_set.set([ada, ben])
    first, second = two_tabs(f"/admin/auth/group/{legal.pk}/change/", field("members"))
    first.submit(members=[ada.pk, cat.pk])
    second.submit(members=[ada.pk, ben.pk, dan.pk])
    assert set(legal.user_set.all()) == {ada, cat, dan}


def test_a_collection_in_the_administration(person, two_tabs):
    ben, left = person("ben"), collections.create(person("ada", is_active=False), "left", public=True)
    first, second = two_tabs(f"/admin/search/collection/{left.pk}/change/", field("public"))
    first.submit(public=False)
    second.submit(owner=ben.pk)
    left.refresh_from_db()
    assert (left.public, left.owner) == (False, ben)


def test_a_new_password_does_not_switch_an_account_back_on(owner):
    form = password_form(owner, dict.fromkeys(("new_password1", "new_password2"), "seven green geese"), by_link=True)
    assert form.is_valid()
    User.objects.update(is_active=False, is_staff=False)
    save_password(form)
    stored = User.objects.get()
    assert (stored.is_active, stored.is_staff, stored.check_password("seven green geese")) == (False, False, True)


def test_a_patch_writes_only_its_fields(notes, owner, signed_in):
    source = notes.sources.create(kind="site", location="https://example.com/", minutes=7, paused=True)
    client, here = signed_in(owner), "/api/v1/collections/notes/"
    patches = {
        here: ({"public": False, "methods": {"retriever": "keyword"}}, {"description": "Birds"}),
        f"{here}sources/{source.pk}/": ({"depth": 1, "images": True}, {"pages": 9}),
        f"{here}training-settings/": ({"nightly": False}, {"policy": "approval"}),
        "/api/v1/agent/": ({"enabled": False}, {"may_apply": True}),
    }
    for path, (earlier, later) in patches.items():
        client.patch(path, earlier, "application/json")
        assert client.patch(path, later, "application/json").json().items() >= (earlier | later).items(), path

    collections.update(notes, owner, name="Stale")  # as it was loaded before those
    assert Collection.objects.values_list("name", "public", "description").get() == ("Stale", False, "Birds")
