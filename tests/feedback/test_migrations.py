"""Feedback that an earlier release stored, as the migrations leave it."""

import uuid

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from feedback.models import Fix, PatternKey, Vote
from search.models import Collection, Role

FORMER_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS = "Visitors use the passphrase bluebird42."


def upgrade():
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


@pytest.fixture
def old_model(transactional_db):
    """Gives a model as it was before there were fixes."""
    executor, old = MigrationExecutor(connection), ("feedback", "0009_unsure_cases")
    others = [node for node in executor.loader.graph.leaf_nodes() if node[0] == "search"]
    executor.migrate([old])
    yield executor.loader.project_state([old, *others]).apps.get_model
    upgrade()


def test_stored_pins_are_shared_only_if_an_owner_or_contributor_made_them(old_model, owner, django_user_model):
    notes = old_model("search.Collection").objects.create(slug="notes", owner_id=owner.pk, public=True)
    people = {name: django_user_model.objects.create_user(name).pk for name in ("carl", "rita", "sam", "fickle")}
    for name, role in {"carl": Role.CONTRIBUTOR, "rita": Role.READER, "fickle": Role.CONTRIBUTOR}.items():
        notes.memberships.create(user_id=people[name], role=role)
    document = notes.documents.create(source="visitors", text=WORDS)
    run = old_model("search.Run").objects.create(collection=notes, question="Wifi?", limit=10)
    topic = old_model("feedback.LoggedQuery").objects.create(collection=notes, text="Wifi?", terms={}, vector=[1])

    def vote(user, kind, value):
        own = {"collection": notes, "user_id": user}
        event = old_model("feedback.Event").objects.create(
            **own, run=run, seen=run.pk, family=uuid.uuid4(), kind=kind, source="visitors", quote=WORDS
        )
        event.votes.create(**own, topic=topic, document=document, passage=1, value=value, score=0)

    for user in (owner.pk, *people.values()):
        vote(user, "pin", 1)
    vote(people["fickle"], "label", -1)
    upgrade()

    shared = dict(Fix.objects.in_force().values_list("user__username", "shared"))
    assert shared == {owner.username: True, "carl": True, "rita": False, "sam": False}
    assert Vote.objects.get().value == -1


def test_only_a_collection_with_a_trained_release_keeps_the_former_multilingual_encoder(old_model, owner):
    for slug, config in {"trained": {"nudge": 1.0}, "stock": {}}.items():
        notes = old_model("search.Collection").objects.create(slug=slug, owner_id=owner.pk)
        notes.indexes.create(state="live", encoder=FORMER_ENCODER, dimensions=384, format=1)
        models = {"encoder": FORMER_ENCODER, "base_encoder": FORMER_ENCODER}
        old_model("feedback.Release").objects.create(
            collection=notes, number=1, state="chosen", recipe_data=config, **models
        )
    upgrade()
    assert dict(Collection.objects.values_list("slug", "encoder")) == {"trained": FORMER_ENCODER, "stock": ""}


def test_stored_patterns_are_still_looked_up(old_model, owner):
    patterns = ["price of {a}", "{a}的价格"]
    template = old_model("feedback.Template").objects.create(author_id=owner.pk)
    version = template.versions.create(number=1, data={"title": "Prices", "patterns": patterns, "steps": []})
    for anchor in ("price", "价"):
        old_model("feedback.PatternKey").objects.create(version=version, anchor=anchor, keys=[anchor])
    upgrade()
    rows = PatternKey.objects.filter(version=version.pk).order_by("pk").values_list("anchor", "text", "chinese")
    assert list(rows) == [("price", patterns[0], False), ("价", patterns[1], True)]
