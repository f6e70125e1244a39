import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from search.models import Run
from search.runs.serialization import as_json

FIRST_RECORD = {
    "plan": {"standalone": "Who?", "subqueries": [{"id": "q1", "text": "Who?"}], "summary": False},
    "evidence": [
        {
            "passage": {"id": 7, "document": 3, "source": "a", "title": "", "heading": "", "text": "Ingrid did."},
            "score": 1.5,
            "kept": True,
            "signals": {"keyword": 2.0},
            "subqueries": ["q1"],
            "deleted": False,
        }
    ],
    "borrowed": [999],
    "sentences": [
        {"text": "Ingrid did.", "origin": "source", "citations": [{"passage": 7, "quote": "Ingrid did."}], "id": "s1"}
    ],
}


@pytest.fixture
def first_schema(transactional_db):
    executor = MigrationExecutor(connection)
    latest = executor.loader.graph.leaf_nodes()
    executor.migrate([("search", "0001_initial")])
    yield (
        executor.loader.project_state(("search", "0001_initial")).apps,
        lambda: MigrationExecutor(connection).migrate(latest),
    )
    MigrationExecutor(connection).migrate(latest)


def test_runs_of_the_first_schema_open_whole(first_schema, owner):
    apps, upgrade = first_schema
    collection = apps.get_model("search", "Collection").objects.create(slug="notes", name="Notes", owner_id=owner.pk)
    for _ in range(2):
        apps.get_model("search", "Run").objects.create(
            collection=collection, question="Who?", limit=10, status="done", record_data=FIRST_RECORD
        )
    upgrade()
    first, second = Run.objects.all()
    assert first.family != second.family and first.record.borrowed == ()
    assert as_json(first)["answer"]["text"] == "Ingrid did." and as_json(first)["edits"] == []
