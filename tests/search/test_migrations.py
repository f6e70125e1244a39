import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from search.connectors.models import Source
from search.core.question import Filters
from search.index import dense, lifecycle, tables
from search.models import Document, Index, Job, Run
from search.runs.serialization import as_json
from tests.search.samples import OFFICES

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


def test_stored_files_are_read_again_and_watched_folders_keep_to_documents(transactional_db, owner):
    executor, old = MigrationExecutor(connection), [("search", "0012_context_from_server"), ("sources", "0003_git")]
    latest = executor.loader.graph.leaf_nodes()
    try:
        for node in old:
            MigrationExecutor(connection).migrate([node])
        model = executor.loader.project_state(old).apps.get_model
        collection = model("search", "Collection").objects.create(slug="notes", name="Notes", owner_id=owner.pk)
        model("search", "Document").objects.create(collection=collection, source="leave.docx", file="leave.docx")
        model("search", "Document").objects.create(collection=collection, source="typed", text="Twenty days.")
        for source, file in {"scan.pdf": "scan.pdf", "a.exe": ""}.items():
            model("search", "Job").objects.create(collection=collection, source=source, file=file, status="failed")
        model("sources", "Source").objects.create(collection=collection, kind="folder", location="/srv", minutes=1)
    finally:
        MigrationExecutor(connection).migrate(latest)
    assert dict(Document.objects.values_list("source", "reread_attempts")) == {"leave.docx": 3, "typed": 0}
    assert dict(Job.objects.values_list("source", "status")) == {"scan.pdf": "queued", "a.exe": "failed"}
    assert Source.objects.get().documents_only


def test_an_hnsw_graph_gives_way_to_an_inverted_file(make_collection, monkeypatch):
    collection = make_collection(OFFICES)
    index, executor = collection.live_index(), MigrationExecutor(connection)
    layout = """
    SELECT relname, reloptions, attname, format_type(atttypid, atttypmod), attstorage
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid WHERE relname ^@ left('{cells}', -5) ORDER BY 1, attnum
    """
    fresh, latest = tables.execute(index, layout), executor.loader.graph.leaf_nodes()
    try:
        executor.migrate([("search", "0015_consent")])
        tables.execute(index, "CREATE INDEX {graph} ON {vectors} USING hnsw (embedding halfvec_ip_ops)")
        tables.execute(index, "UPDATE search_index SET passage_count = 8000, changes = 0")
    finally:
        MigrationExecutor(connection).migrate(latest)
    assert tables.execute(index, layout) == fresh
    assert Index.objects.filter(lifecycle.HAS_WORK).get() == index

    monkeypatch.setattr(dense, "EXACT_UP_TO", 1)
    vector = next(iter(dense.vectors(index, [index.passages.earliest("pk").pk]).values()))
    exact = dense.search(index, vector, Filters(), 10)
    lifecycle.tune(index)
    assert tables.execute(index, "SELECT count(*) FROM {codes}") == [(len(exact),)]
    assert dense.search(index, vector, Filters(), 10) == exact
