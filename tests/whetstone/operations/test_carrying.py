"""A restore over a live installation gives back nothing that was erased, revoked or restricted."""

import pytest
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.contrib.auth.models import AnonymousUser, Group, User
from django.core.management import call_command
from django.db import connection

from agents import actions as agents
from agents.models import Agent, Review
from feedback.fixes import curating
from feedback.log import erasing
from feedback.models import Event, Fix, Template
from feedback.models import Review as TemplateReview
from search import access
from search.collections import actions as collections
from search.connectors.models import WebSearch
from search.inference.chat.server import Server
from search.messages import Problem
from search.models import Collection, Document, Role, Run
from search.restrictions.actions import Audience, lift, restrict
from search.restrictions.inheritance import Inheritance
from search.runs import actions as runs
from search.runs import language_model
from tests.feedback.driving import edited, on, run_of, undone
from tests.search.samples import delete_document
from tests.whetstone.operations.backing_up import put, rewritten
from whetstone.accounts import actions as accounts
from whetstone.accounts import erasure, grants, groups, oidc
from whetstone.accounts.models import ClaimedGroup, Grant, Token
from whetstone.operations.backups import carry_over, replaced
from whetstone.operations.backups.create import back_up
from whetstone.operations.models import Sample
from whetstone.runtime import database, preparation

NAMES = ("open", "pay", "plans", "renamed", "deleted")
DOCUMENTS = [{"source": f"{name}.md", "text": f"The ferry to {name} leaves at noon."} for name in NAMES]
RATE = {"op": "rate", "value": 1}


@pytest.fixture
def backup(tmp_path):
    def backup(name="backup"):
        back_up(path := tmp_path / f"{name}.zip")
        return path

    return backup


def people(*names):
    return [accounts.ensure_user(name) for name in names]


def usernames():
    return set(User.objects.values_list("username", flat=True))


def roles(collection):
    held = Collection.objects.get(pk=collection.pk).roles()
    return {User.objects.get(pk=pk).username: role for pk, role in held.items()}


def erase(user):
    erasure.erase(user, user.username, delete_shared=True)


def test_revocations_hold(live, owner, make_collection, backup, capsys):
    ada, bo, cy, dee, eve = people("ada", "bo", "cy", "dee", "eve")
    notes = make_collection()
    legal, sales, temps = (Group.objects.create(name=name) for name in ("legal", "sales", "temps"))
    for member in (ada, bo, cy):
        collections.add_member(notes, member.username, Role.CONTRIBUTOR)
    for group in (legal, sales, temps):
        collections.add_group(notes, group.name)
    legal.user_set.add(dee, eve)
    kept, revoked = accounts.create_token(ada, "kept"), accounts.create_token(ada, "revoked")
    waiting, withdrawn = collections.invite(notes), collections.invite(notes)
    SocialAccount.objects.create(user=ada, provider="sso", uid="ada")
    WebSearch.objects.create(collection=notes)
    User.objects.filter(pk=bo.pk).update(is_staff=True)
    ada.set_password("the one that leaked")
    ada.save()
    path = backup()

    accounts.revoke_token(Token.objects.get(name="revoked"))
    collections.revoke_invitation(notes, collections.find_invitation(withdrawn).pk)
    collections.add_member(notes, "ada", Role.READER)
    collections.add_member(notes, "bo", Role.OWNER)
    collections.remove_member(notes, "cy")
    collections.remove_group(notes, "sales")
    temps.delete()
    legal.user_set.clear()
    groups.follow_claim(eve, {"legal"})
    SocialAccount.objects.all().delete()
    WebSearch.objects.all().delete()
    User.objects.filter(pk=bo.pk).update(is_staff=False)
    User.objects.filter(pk=cy.pk).update(is_active=False, is_staff=True)
    ada.set_password("a better one")
    ada.save()
    put(path, replace=True)

    assert accounts.use_token(kept) and not accounts.use_token(revoked)
    assert collections.find_invitation(waiting) and not collections.find_invitation(withdrawn)
    assert roles(notes) == {"olive": Role.OWNER, "ada": Role.READER, "bo": Role.CONTRIBUTOR, "eve": Role.READER}
    assert set(Group.objects.values_list("name", flat=True)) == {"legal", "sales"}
    assert notes.group_memberships.get().group == legal and ClaimedGroup.objects.get().user == eve
    assert not (SocialAccount.objects.exists() or WebSearch.objects.exists() or User.objects.filter(is_staff=True))
    assert User.objects.get(is_active=False) == cy
    assert User.objects.get(pk=ada.pk).check_password("a better one")
    assert "revoked tokens: 1" in capsys.readouterr().err and not replaced.is_pending()


def test_restrictions_hold_while_deleted_content_returns(live, owner, make_collection, backup):
    ada, bo = people("ada", "bo")
    notes, gone = make_collection(DOCUMENTS, public=True), make_collection(DOCUMENTS[:1], slug="gone")
    for collection, member in ((notes, ada), (notes, bo), (gone, ada)):
        collections.add_member(collection, member.username)
    legal = Group.objects.create(name="legal")
    legal.user_set.add(bo)
    restrict(notes, "pay.md", Audience.named(["ada", "bo"]))
    lifted = restrict(notes, "lifted/", Audience(), prefix=True)
    path = backup()

    people("later")
    collections.update(notes, owner, public=False)
    restrict(notes, "pay.md", Audience.named(["ada", "later"]))
    restrict(notes, "plan", Audience.named(["later"], ["legal"]), prefix=True)
    lift(notes, lifted.pk)
    notes.documents.filter(source="renamed.md").update(source="hr/renamed.md")
    restrict(notes, "hr/", Audience(), prefix=True)
    delete_document(notes.documents.get(source="deleted.md"))
    collections.delete(gone)
    put(path, replace=True)

    def seen_by(user):
        return {each.source.removesuffix(".md") for each in access.documents(user, notes)}

    assert not access.collections(AnonymousUser()).exists()
    assert (seen_by(ada), seen_by(bo)) == ({"open", "pay", "deleted"}, {"open", "plans", "deleted"})
    assert seen_by(owner) == set(NAMES) and notes.restrictions.filter(source="lifted/").exists()
    assert access.collection(owner, "gone").documents.count() == 1
    # Its id goes to the next account, who must inherit nothing.
    (newcomer,) = people("newcomer")
    assert seen_by(newcomer) == {"open", "deleted"}


def test_a_deleted_collection_returns_for_its_first_owner_alone(live, owner, make_collection, backup, capsys):
    ada, bo = people("ada", "bo")
    notes = make_collection(DOCUMENTS[:1], public=True)
    Group.objects.create(name="legal").user_set.add(bo)
    collections.add_member(notes, "ada", Role.OWNER)
    collections.add_group(notes, "legal")
    invitation = collections.invite(notes)
    WebSearch.objects.create(collection=notes)
    path = backup()
    collections.update(notes, owner, public=False)
    collections.delete(notes)
    put(path, replace=True)

    assert not any(access.collections(viewer).exists() for viewer in (AnonymousUser(), ada, bo))
    assert access.collection(owner, "notes").documents.count() == 1
    assert not (collections.find_invitation(invitation) or WebSearch.objects.exists())
    assert "'notes' is back, private and for olive alone" in capsys.readouterr().err
    collections.add_member(notes, "ada")
    put(path, replace=True)
    assert roles(notes) == {"olive": Role.OWNER, "ada": Role.READER}


def test_a_deleted_collection_goes_to_the_heir_of_an_erased_owner(live, make_collection, backup):
    ada, *_ = people("ada", "removed", "heir")
    notes = make_collection(owner=ada)
    for name in ("removed", "heir"):
        collections.add_member(notes, name, Role.OWNER)
    path = backup()
    collections.remove_member(notes, "removed")
    erase(ada)
    collections.delete(notes)
    put(path, replace=True)
    assert roles(notes) == {"heir": Role.OWNER}


def test_removals_hold_when_the_wrong_backup_is_restored_first(live, owner, make_collection, backup):
    notes = make_collection()
    wrong = backup("wrong")
    ada, bo, _ = people("ada", "bo", "cy")
    kept, *revoked = (accounts.create_token(user, name) for user, name in ((bo, "a"), (bo, "b"), (owner, "b")))
    for name in ("bo", "cy"):
        collections.add_member(notes, name)
    collections.add_group(notes, Group.objects.create(name="legal").name)
    SocialAccount.objects.create(user=bo, provider="sso", uid="bo")
    invitation = collections.invite(notes)
    hidden, deleted = (make_collection(slug=slug, public=True) for slug in ("hidden", "deleted"))
    right = backup("right")

    erase(ada)
    for token in Token.objects.filter(name="b"):
        accounts.revoke_token(token)
    for name in ("bo", "cy"):
        collections.remove_member(notes, name)
    collections.add_member(notes, "cy")
    collections.remove_group(notes, "legal")
    collections.revoke_invitation(notes, collections.find_invitation(invitation).pk)
    oidc.disconnect(bo)
    collections.update(hidden, owner, public=False)
    collections.delete(deleted)
    put(wrong, replace=True)
    put(right, replace=True)

    assert usernames() == {"olive", "bo", "cy"} and roles(notes).keys() == {"olive", "cy"}
    assert accounts.use_token(kept) and not any(map(accounts.use_token, revoked))
    assert not (collections.find_invitation(invitation) or notes.group_memberships.exists())
    assert not SocialAccount.objects.exists()
    assert list(Collection.objects.values_list("public", flat=True)) == [False] * 3


def test_erasures_hold(live, owner, make_collection, api, api_as, backup):
    ada, bo = people("ada", "bo")
    notes, shared = make_collection(DOCUMENTS, public=True), make_collection(DOCUMENTS, slug="shared", owner=ada)
    make_collection(DOCUMENTS, slug="diary", owner=ada)
    edited(api_as(ada), run_of(api_as(ada), "Is the xyzzy ferry late?"), RATE)
    run_of(api_as(bo), "Is there a ferry?")
    for question in ("kept ferry", "unrated ferry", "deleted ferry"):
        edited(api, run_of(api, question), RATE)
    path = backup()

    (heir,) = people("heir")
    collections.add_member(shared, "heir", Role.OWNER)
    erase(ada)
    people("ada")  # someone else
    erasing.erase(Event.objects.filter(question="unrated ferry"))
    runs.delete(runs.Asker(owner), Run.objects.filter(question="deleted ferry").first())
    agents.reset(bo)
    for _ in range(2):
        put(path, replace=True)
        assert usernames() == {"olive", "bo", "heir"}
        assert dict(Collection.objects.values_list("slug", "owner__username")) == {"notes": "olive", "shared": "heir"}
        assert set(notes.runs.values_list("question", flat=True)) == {
            "kept ferry",
            "unrated ferry",
            "Is there a ferry?",
        }
        assert Event.objects.get(kind="rate").question == "kept ferry"
        assert Review.objects.get(user=bo).outcome == Review.Outcome.RESET
        assert Document.objects.count() == 2 * len(DOCUMENTS)
    assert people("next")[0].pk > heir.pk


def test_withdrawn_consent_holds(live, owner, backup):
    (ada,) = people("ada")
    shown, private, hidden, deleted = (Template.objects.create(author=owner, visibility="everyone") for _ in range(4))
    for reviewer in (owner, ada):
        TemplateReview.objects.create(template=shown, user=reviewer, stars=1)
    agents.configure(ada, may_apply=True)
    language_model.connect(Server("old", "https://old.example/v1", "sk-old"))
    path = backup()

    Template.objects.filter(pk=private.pk).update(visibility="private")
    Template.objects.filter(pk=hidden.pk).update(hidden="Spam")
    deleted.delete()
    TemplateReview.objects.filter(user=owner).delete()
    TemplateReview.objects.update(hidden=True)
    agents.configure(ada, may_apply=False)
    language_model.connect(server := Server("new", "https://new.example/v1", "sk-new"))
    put(path, replace=True)

    states = Template.objects.filter(author=owner).order_by("pk").values_list("visibility", "hidden")
    assert list(states) == [("everyone", ""), ("private", ""), ("everyone", "Spam"), ("private", "")]
    assert TemplateReview.objects.get().hidden and not Agent.for_user(ada.pk).may_apply
    assert language_model.connected() == server
    language_model.disconnect()
    put(path, replace=True)
    assert language_model.saved() is None


def test_the_identity_providers_refusal_holds(live, owner, backup):
    ada, bo, cy = people("ada", "bo", "cy")
    for user in (ada, bo, cy):
        grants.renew(user, {"staff"}, new_account=True)
    path = backup()
    grants.withdraw(ada)
    oidc.disconnect(bo)
    put(path, replace=True)
    assert {grant.user: bool(grant.renewed) for grant in Grant.objects.all()} == {ada: False, cy: True}
    assert Group.objects.get().user_set.get() == cy


def test_a_hold_stays_undecided(live, make_collection, backup):
    notes = make_collection(DOCUMENTS)
    restrict(notes, "pay.md", Audience())
    path = backup()
    Inheritance(notes).hold("pay.md", "plans.md")
    put(path, replace=True)
    assert notes.restrictions.get(source="plans.md", undecided=True).follows == "pay.md"


def test_another_installation_erases_nothing(move, notes, backup):
    token = accounts.create_token(notes.owner)
    path = backup()
    move()
    database.migrate()
    people("owner")
    backup("own")
    put(path, replace=True)
    assert usernames() == {"olive"} and accounts.use_token(token) and Document.objects.count() == 1


def test_what_the_replaced_installation_never_had_is_not_taken_for_erased(live, owner, make_collection, api, backup):
    notes = make_collection(DOCUMENTS)
    ada, bo = people("ada", "bo")
    monday = backup("monday")
    (cy,) = people("cy")
    token = accounts.create_token(cy)
    for name in ("bo", "cy"):
        collections.add_member(notes, name)
    edited(api, run_of(api, "ferry"), RATE)
    bo.set_password("Tuesday's")
    bo.save()
    tuesday = backup("tuesday")
    erase(ada)
    bo.set_password("Wednesday's")
    bo.save()

    put(monday, replace=True)
    people("takes-the-id-of-cy")
    backup("before trying again")
    put(tuesday, replace=True)
    assert usernames() == {"olive", "bo", "cy"} == roles(notes).keys() and accounts.use_token(token)
    assert (Run.objects.count(), Event.objects.filter(kind="rate").count()) == (2, 1)
    assert not User.objects.get(pk=bo.pk).has_usable_password()


def test_a_restore_that_is_killed_after_loading_is_finished_by_the_next_command(live, owner, backup, monkeypatch):
    (ada,) = people("ada")
    path = backup()
    erase(ada)
    with monkeypatch.context() as patch:
        patch.setattr(database, "migrate", lambda: 1 / 0)
        for _ in range(2):
            with pytest.raises(ZeroDivisionError):
                put(path, replace=True)
    assert "ada" in usernames()
    with pytest.raises(Problem, match="interrupted"):
        backup("halfway")
    with preparation.backing_services():
        assert usernames() == {"olive"}


def test_an_earlier_versions_backup_and_database(live, owner, backup):
    """That version kept only the time of its latest backup, and its tables lack later columns."""
    ada, _ = people("ada", "bo")
    call_command("migrate", "operations", "0001", verbosity=0)
    path = backup()
    Sample.objects.filter(name="backup_history").delete()
    database.migrate()
    erase(ada)
    call_command("migrate", "operations", "0001", verbosity=0)
    call_command("migrate", "search", "0005", verbosity=0)
    put(path, replace=True)
    assert usernames() == {"olive", "bo"}


def test_a_failed_load_leaves_nothing_to_carry(live, owner, backup):
    broken = rewritten(backup(), lambda members, _: members.update({"database.sql": b"SELECT 1/0;"}))
    with pytest.raises(Problem):
        put(broken, replace=True)
    assert not replaced.is_pending() and "auth_user" in connection.introspection.table_names()


def test_every_table_about_access_is_carried_or_left_out_of_backups():
    """A new one must be added to a step of `operations.backups.carry_over`, or here if it grants nothing."""
    not_carried = {"accounts.SignInLink", "auth.Permission", "auth.Group_permissions", "auth.User_user_permissions"}
    about_access = {
        model._meta.label
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_label in ("accounts", "auth") or any(f.related_model is Group for f in model._meta.fields)
    }
    assert about_access - {model._meta.label for model in (User, *carry_over.COLUMNS)} == not_carried


def test_retired_and_undone_fixes_stay_so(live, owner, make_collection, api, backup):
    notes, runs = make_collection(DOCUMENTS), {}
    for name, op in zip(NAMES, ("verify", "verify", "pin", "verify", "pin"), strict=True):
        run = run_of(api, f"When is the ferry to {name}?")
        runs[name] = edited(api, run, on(run, f"{name}.md", op))
    path = backup()

    curating.set_retired(Fix.objects.get(question__contains="open"), True)
    for name in ("pay", "plans"):
        undone(api, runs[name])
    delete_document(notes.documents.get(source="deleted.md"))
    put(path, replace=True)
    states = dict(Fix.objects.values_list("sources__name", "retired"))
    assert states == {"open.md": True, "renamed.md": False, "deleted.md": False}
