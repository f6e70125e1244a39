import json
import shutil
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from search import startup
from search.collections import actions as collections
from search.core.question import Filters
from search.index import choice, colbert, lifecycle, tables
from search.inference import store
from search.inference.colbert import maxsim
from search.ingest import queue, worker
from search.messages import Problem
from search.models import Index
from search.pipeline.retrieve.colbert import COMPARED, WEIGHT, ColbertRetriever
from search.pipeline.retrieve.retrievers import HybridRetriever
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from search.runs.assembly import resources
from tests.search.inference import tiny
from tests.search.samples import CHINESE, OFFICES, delete_document, report, sources
from tests.whetstone.operations.backing_up import put
from tests.whetstone.operations.conftest import move  # noqa: F401
from whetstone.operations.backups.create import back_up
from whetstone.operations.doctor import contents
from whetstone.operations.doctor.results import CheckFailed

CHOSEN = {"retriever": "colbert"}
WAFFLES = "Whose canteen serves waffles on Tuesdays?"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    name = tiny.colbert(tmp_path_factory.mktemp("colbert"))
    yield name
    shutil.rmtree(store.folder("colbert", name), ignore_errors=True)


@pytest.fixture(autouse=True)
def _use_model(model, settings):
    settings.WHETSTONE_COLBERT = model


def has_table(index):
    return tables.sql(index, "{tokens}") in connection.introspection.table_names()


def stored(index):
    return dict(tables.execute(index, "SELECT passage, vectors FROM {tokens}"))


def maxsims(run):
    return {item.passage.source: item.features["maxsim"] for item in run.record.evidence if "maxsim" in item.features}


def test_a_collection_that_does_not_choose_it_needs_no_model_and_no_table(make_collection, owner, ask, settings):
    settings.WHETSTONE_COLBERT = "/no/such/model"
    collection = make_collection(OFFICES)
    index = collection.live_index()
    collections.update(collection, owner, methods={"planner": "rules"})
    assert list(collection.indexes.all()) == [index] and not has_table(index)
    assert not maxsims(ask(collection, WAFFLES))


def test_searches_go_on_while_it_is_switched_on_and_off(make_collection, api, ask, model):
    collection = make_collection(OFFICES)
    old = collection.live_index()
    assert api.patch("/api/v1/collections/notes/", {"methods": CHOSEN}, format="json").status_code == 200
    collection.refresh_from_db()
    lifecycle.build_some(collection.indexes.get(state="building"))
    meanwhile = ask(collection, WAFFLES)
    assert (meanwhile.release, sources(meanwhile)[0], maxsims(meanwhile)) == (old.release, "bergen", {})

    worker.drain(collection.pk, 600)
    new, run = collection.live_index(), ask(collection, WAFFLES)
    encoder, lowest = store.colbert(model), min(maxsims(run).values())
    assert len(run.record.evidence) == 4
    for item in run.record.evidence:
        score = maxsim(encoder.query(WAFFLES), encoder.passages([item.passage.indexed])[0])
        assert item.features["maxsim"] == pytest.approx(score, abs=0.002)
        share, rounding = (item.features["maxsim"] - lowest) / (1 - lowest), 1e-4 / (1 - lowest)
        assert item.contributions["maxsim"] == pytest.approx(WEIGHT * share, abs=WEIGHT * rounding + 1e-4)

    api.patch("/api/v1/collections/notes/", {"methods": {"retriever": "hybrid"}}, format="json")
    worker.drain(collection.pk, 600)
    Index.objects.filter(state="retired").update(retired=timezone.now() - timedelta(minutes=2))
    lifecycle.drop_retired()
    assert not has_table(new) and not has_table(Index.objects.get())


def test_token_vectors_follow_the_documents_and_are_made_outside_a_transaction(make_collection, add, monkeypatch):
    collection, encode, encoded = make_collection(OFFICES, methods=CHOSEN), colbert.encode, []

    def watched(index, texts):
        encoded.append((len(texts), connection.in_atomic_block))
        return encode(index, texts)

    monkeypatch.setattr(colbert, "encode", watched)
    add(collection, [{**OFFICES[0], "text": OFFICES[0]["text"] + "\n"}, {**OFFICES[2], "text": "Thirty days."}])
    delete_document(collection.documents.get(source="bergen"))
    index = collection.live_index()
    assert encoded == [(1, False)]
    assert len(stored(index)) == 3 and stored(index).keys() == set(index.passages.values_list("pk", flat=True))
    # Three marks, two words of the title and two of the text.
    assert len(stored(index)[index.passages.get(document__source="leave").pk]) == 7 * tiny.TOKEN_WIDTH


def test_a_restricted_document_is_not_listed_and_moves_no_score(make_collection, ask, django_user_model):
    reader = django_user_model.objects.create_user("rita")
    whole = make_collection(OFFICES, methods=CHOSEN, public=True)
    restrict(whole, "history", Audience())
    without = make_collection(OFFICES[:3], slug="without", methods=CHOSEN, public=True)
    leads = [
        {item.passage.source: item.contributions["maxsim"] for item in ask(one, WAFFLES, user=reader).record.evidence}
        for one in (whole, without)
    ]
    assert leads[0] == pytest.approx(leads[1]) and leads[0].keys() == {"oslo", "bergen", "leave"}


def test_chinese_is_left_to_hybrid_search(make_collection):
    index = make_collection([*OFFICES, *CHINESE], methods=CHOSEN).live_index()
    ours, hybrid = ColbertRetriever(resources(index)), HybridRetriever(resources(index))
    assert sorted(map(bool, stored(index).values())) == [False] * 2 + [True] * 4
    assert ours.retrieve("青山茶厂的厂长是谁？", Filters(), 5) == hybrid.retrieve("青山茶厂的厂长是谁？", Filters(), 5)
    best = ours.retrieve("Who runs the tea factory in Fujian?", Filters(), 5)[0]
    assert best.passage.source == "青山" and "maxsim" not in best.raw and best.features["maxsim"] > 0


def test_the_order_does_not_depend_on_how_many_are_asked_for(make_collection):
    documents = [{"source": str(number), "text": text} for number, text in enumerate(report(COMPARED + 10))]
    retriever = ColbertRetriever(resources(make_collection(documents, methods=CHOSEN).live_index()))
    question = "When was the gauge of station 7 replaced?"
    every = retriever.retrieve(question, Filters(), 100)
    assert sum("maxsim" in candidate.raw for candidate in every) == COMPARED
    also = [every[10].passage.id, every[-1].passage.id]
    assert retriever.retrieve(question, Filters(), 3, also) == [*every[:3], every[10], every[-1]]
    assert retriever.retrieve(question, Filters(sources=("none",)), 3, also) == []


def test_a_new_reranker_in_the_same_change_does_not_skip_the_token_vectors(make_collection, owner):
    collection, owner.is_staff = make_collection(OFFICES), True
    collections.update(collection, owner, methods=CHOSEN, reranker=choice.MULTILINGUAL.reranker)
    worker.drain(collection.pk, 600)
    assert len(stored(collection.live_index())) == 4


def test_another_model_is_tried_at_the_next_start_and_its_failure_loses_nothing(
    make_collection, owner, ask, settings, tmp_path
):
    collection = make_collection(OFFICES, methods=CHOSEN)
    before = maxsims(ask(collection, WAFFLES))
    settings.WHETSTONE_COLBERT, owner.last_login = str(tmp_path / "no" / "such" / "model"), timezone.now()
    startup.prepare(owner)
    assert queue.progress(collection).fetching
    worker.drain(collection.pk, 600)
    assert "could not be fetched" in queue.progress(collection).index_error
    assert maxsims(ask(collection, WAFFLES)) == before != {}


def test_a_backup_holds_the_token_vectors_and_the_doctor_misses_them(move, make_collection, tmp_path):  # noqa: F811
    index = make_collection(OFFICES, methods=CHOSEN).live_index()
    before = stored(index)
    back_up(tmp_path / "backup.zip")
    move()
    put(tmp_path / "backup.zip")
    assert stored(Index.objects.get()) == before and len(before) == 4
    contents.indexes()
    colbert.drop(index)
    with pytest.raises(CheckFailed, match="damaged"):
        contents.indexes()


def test_eval_builds_the_token_vectors_or_says_why_not(transactional_db, tmp_path, capsys, settings, monkeypatch):
    corpus = ({"_id": office["source"], "text": office["text"]} for office in OFFICES)
    (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, corpus)))
    (tmp_path / "queries.jsonl").write_text(json.dumps({"_id": "q1", "text": WAFFLES}))
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels" / "test.tsv").write_text("q1\tbergen\t1\n")
    vectors, compared = colbert.vectors, []
    monkeypatch.setattr(colbert, "vectors", lambda index, ids: compared.append(len(ids)) or vectors(index, ids))
    arguments = ["eval", tmp_path, "--config=depth=fast", "--config=retriever=colbert,depth=fast", "--json"]

    call_command(*arguments, output=tmp_path / "out")
    assert [row["nDCG@10"] for row in json.loads(capsys.readouterr().out)] == [1.0, 1.0] and compared == [4]

    settings.WHETSTONE_COLBERT = str(tmp_path / "no" / "such" / "model")
    with pytest.raises(Problem, match="could not be fetched"):
        call_command(*arguments, output=tmp_path / "out")
