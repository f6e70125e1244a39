"""A run refers to its passages' rows, and reads back the same whatever becomes of them."""

import datetime
import json

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from search.collections import actions as collections
from search.core import passage as core
from search.core.answer import Sentence
from search.core.evidence import Citation, Evidence, Hit, Search
from search.core.layout import Part
from search.core.question import Filters
from search.core.record import Record
from search.index import lifecycle, passage_versions
from search.ingest import actions, worker
from search.models import Index, Passage, Run, packed_records
from search.runs import execution
from search.runs.actions import Asker, new_run
from tests.search.samples import OFFICES, delete_document

HOLIDAY = "How many days of paid holiday do staff get?"
NEW_POLICY = {"source": "leave", "title": "Holiday policy", "text": "Staff get 31 days of paid holiday a year."}


@pytest.fixture
def collection(make_collection):
    return make_collection(OFFICES)


def stored(run):
    return Run.objects.get(pk=run.pk)


def old_versions():
    return " ".join(Passage.objects.filter(index=None).values_list("text", flat=True))


def test_a_run_holds_no_copy_of_its_passages(collection, ask):
    run = ask(collection, HOLIDAY)
    assert "27 days" in run.record.answer
    assert "27 days" not in json.dumps(stored(run).record_data)
    assert stored(run).record == run.record


def test_an_old_version_stays_for_as_long_as_a_run_lists_it(collection, ask, add):
    run = ask(collection, HOLIDAY, limit=1)
    add(collection, [NEW_POLICY, {"source": "oslo", "text": "The Oslo office has closed."}])
    passage_versions.drop_unlisted()
    assert stored(run).record == run.record
    assert "27 days" in old_versions() and "Oslo" not in old_versions()
    assert "27 days" not in " ".join(item.passage.text for item in ask(collection, HOLIDAY).record.evidence)
    run.delete()
    passage_versions.drop_unlisted()
    assert not old_versions()


def test_the_page_of_an_outdated_answer_says_so_first(collection, ask, add, client, owner):
    run = ask(collection, HOLIDAY)
    add(collection, [NEW_POLICY])
    client.force_login(owner)
    answer = client.get(reverse("run", args=[run.pk])).text.partition('data-region="answer"')[2]
    assert answer.index("has changed since this answer") < answer.index("27 days")


def test_a_run_outlives_its_index(collection, ask):
    run = ask(collection, HOLIDAY, limit=1)
    actions.reindex(collection)
    worker.drain(collection.pk, 600)
    Index.objects.filter(state="retired").update(retired=datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC))
    lifecycle.drop_retired()
    assert (Index.objects.count(), Passage.objects.filter(index=None).count()) == (1, 1)
    assert stored(run).record == run.record


def test_a_passage_that_is_replaced_during_the_search_is_copied(collection, owner, add):
    run = new_run(Asker(owner), collection, HOLIDAY)
    record = execution.preview(run)
    add(collection, [NEW_POLICY])
    execution._end(run, record, Run.Status.DONE)
    assert not old_versions()
    assert "27 days" in record.answer and stored(run).record == record


@pytest.mark.parametrize("whole_collection", [False, True])
def test_deleting_takes_the_old_versions_too(collection, ask, add, whole_collection):
    run = ask(collection, HOLIDAY)
    read_before = stored(run)
    add(collection, [NEW_POLICY])
    if whole_collection:
        collections.delete(collection)
    else:
        delete_document(collection.documents.get(source="leave"))
        erased, *others = stored(run).record.evidence
        assert erased.deleted and others == list(run.record.evidence[1:])
        assert stored(run).passages == sorted(item.passage.id for item in others)
    assert not old_versions()
    assert read_before.record.evidence[0].deleted and not read_before.record.answer


@given(st.lists(st.text(min_size=1), max_size=4), st.sets(st.integers(0, 3)), st.text(max_size=3), st.data())
def test_a_packed_record_unpacks_whole(texts, referenced, other_words, data):
    passages = [
        core.Passage(pk, 7, "a.md", "A", "", text, context=text[::-1], parts=(Part("text", 0, len(text)),))
        for pk, text in enumerate(texts)
    ]
    scores = st.floats(allow_nan=False, allow_infinity=False)
    sentences = []
    for passage in passages:
        quote = data.draw(st.sampled_from([passage.text[data.draw(st.slices(len(passage.text)))], other_words]))
        said = data.draw(st.sampled_from([quote, other_words]))
        sentences.append(Sentence(said, "source", (Citation(passage.id, quote),) * data.draw(st.integers(0, 2))))
    record = Record(
        evidence=tuple(Evidence(passage, data.draw(scores), features={"dense": 0.1}) for passage in passages) or None,
        searches=(Search("q", Filters(), tuple(Hit(pk, data.draw(scores), {}, {}) for pk in referenced)),),
        sentences=tuple(sentences),
    )
    whole = TypeAdapter(Record).dump_python(record, mode="json")
    packed, numbers = packed_records.pack(whole, referenced)
    packed = json.loads(json.dumps(packed))
    words = {pk: packed_records.Words(texts[pk], texts[pk][::-1]) for pk in packed_records.references(packed)}
    assert words.keys() == referenced.intersection(range(len(texts)))
    assert packed_records.unpack(packed, numbers, words) == packed_records.unpack(whole, b"", {}) == whole
