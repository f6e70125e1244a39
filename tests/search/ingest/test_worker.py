import json
import threading
import time

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connections

from search import parsers, tasks
from search.index import writing
from search.ingest import actions, intake, queue
from search.ingest import worker as ingestion
from search.jobs import Lock
from search.models import Job
from tests.search.samples import OFFICES, delete_document, report, sources


def upload(collection, **files):
    jobs = [intake.from_file(ContentFile(data, name.replace("_", "."))) for name, data in files.items()]
    return actions.submit(collection, jobs)


def states(collection):
    return {job.source: job.error or job.status for job in collection.jobs.all()}


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("It never happened.")


def test_a_real_worker_ingests_and_a_bad_file_fails_alone(worker, make_collection, ask):
    collection = make_collection()
    upload(
        collection, tides_md=b"# Tides\n\nHigh water is at noon.", empty_txt=b"", cut_pdf=b"%PDF-1.4 1 0", a_exe=b"MZ"
    )
    wait_until(lambda: not queue.progress(collection).pending)
    found = states(collection)
    assert found.pop("tides.md") == "done"
    assert "empty" in found["empty.txt"] and "truncated" in found["cut.pdf"] and ".docx" in found["a.exe"]
    assert ask(collection, "When is high water?").record.answer == "High water is at noon."


def test_the_sweep_finds_a_job_whose_message_was_lost(worker, make_collection):
    collection = make_collection()
    job = intake.from_record(OFFICES[0], "")
    job.collection = collection
    job.save()
    tasks.sweep.delay()
    wait_until(lambda: not queue.progress(collection).pending)
    assert collection.documents.get().source == "oslo"


def test_only_changed_passages_are_embedded_again(make_collection, add, ask):
    paragraphs = report(80)
    collection = make_collection([{"source": "river", "text": "\n\n".join(paragraphs)}])
    before, document = set(collection.live_index().passages.values_list("pk", flat=True)), collection.documents.get()
    paragraphs[3] = "Station 3 was washed away by the flood of the glacier lake."
    (job,) = add(collection, [{"source": "river", "text": "\n\n".join(paragraphs)}])

    job.refresh_from_db()
    changed, passages = collection.documents.get(), collection.live_index().passages.all()
    assert job.replaces and changed.pk == document.pk
    assert len(before) >= 12 and 1 <= job.embedded <= 3
    assert len({passage.pk for passage in passages} - before) == job.embedded
    assert all(changed.text[passage.start :].startswith(passage.text) for passage in passages)
    assert "washed away" in ask(collection, "Which station was washed away by the flood?").record.answer


def test_a_refused_resend_does_not_displace_a_waiting_job(make_collection):
    collection = make_collection()
    actions.submit(collection, [intake.from_record(OFFICES[0], "")])
    (refused,) = actions.submit(collection, [intake.from_record({"source": "oslo", "text": ""}, "")])
    assert refused.error == "The document has no text."
    assert states(collection) == {"oslo": "read"}


def test_each_line_of_jsonl_is_a_document_and_fails_alone(make_collection):
    collection = make_collection()
    lines = [json.dumps({"_id": 7, "title": "Tides", "text": "High at noon."}), "{oops", json.dumps({"text": "Low."})]
    upload(collection, corpus_jsonl="\n".join(lines).encode("utf-16"))
    ingestion.drain(collection.pk, 60)
    assert set(collection.documents.values_list("source", flat=True)) == {"7", "corpus.jsonl#line-3"}
    assert collection.jobs.get(status="failed").source == "corpus.jsonl#line-2"


def test_jsonl_files_keep_their_own_documents_and_a_new_version_drops_old_lines(make_collection):
    collection = make_collection()

    def add(**files):
        upload(collection, **{name: "\n".join(map(json.dumps, rows)).encode() for name, rows in files.items()})
        ingestion.drain(collection.pk, 60)
        return set(collection.documents.searchable().values_list("source", flat=True))

    one, two, shared = {"id": 1, "text": "One."}, {"id": 2, "text": "Two."}, {"source": "wiki", "text": "Same."}
    others = {"b.jsonl#1", "wiki", "b.jsonl#line-3"}
    assert add(a_jsonl=[one, two], b_jsonl=[one, shared, shared]) == {"a.jsonl#1", "a.jsonl#2", *others}
    assert actions.existing_sources(collection, ["a.jsonl", "c.jsonl"]) == {"a.jsonl"}
    assert add(a_jsonl=[one, "a broken line"]) == {"a.jsonl#1", *others}
    assert collection.documents.withdrawn().get().source == "a.jsonl#2"
    assert add(a_jsonl=[two]) == {"a.jsonl#2", *others}
    assert not collection.jobs.filter(status="failed").exists()


def test_a_job_that_keeps_killing_its_worker_fails_and_can_be_retried(make_collection):
    collection = make_collection()
    deadly, innocent = actions.submit(collection, [intake.from_record(each, "") for each in OFFICES[:2]])
    Job.objects.filter(pk=deadly.pk).update(status="indexing", interruptions=ingestion.MOST_INTERRUPTIONS - 1)
    Job.objects.filter(pk=innocent.pk).update(status="indexing")
    ingestion.drain(collection.pk, 60)
    assert "stopped again and again" in states(collection)["oslo"] and states(collection)["bergen"] == "done"

    assert actions.retry(collection, collection.jobs.all()) == 1
    ingestion.drain(collection.pk, 60)
    assert states(collection) == {"oslo": "done", "bergen": "done"}


def test_an_unexpected_error_fails_only_the_document_that_causes_it(make_collection, monkeypatch):
    prepare = writing.prepare

    def fragile(index, contents, report=None):
        if any(content.source == "bergen" for content in contents):
            raise MemoryError
        return prepare(index, contents, report)

    monkeypatch.setattr(writing, "prepare", fragile)
    found = states(make_collection(OFFICES))
    assert "MemoryError" in found.pop("bergen")
    assert set(found.values()) == {"done"}


def test_a_document_deleted_while_its_new_version_is_embedded_stays_deleted(make_collection, add, monkeypatch):
    collection, prepare = make_collection(OFFICES[:1]), writing.prepare

    def overtaken(*arguments):
        plans = prepare(*arguments)
        delete_document(collection.documents.get())
        return plans

    monkeypatch.setattr(writing, "prepare", overtaken)
    add(collection, [{"source": "oslo", "text": "A second version."}])
    assert not collection.documents.exists() and collection.live_index().passage_count == 0


def test_one_worker_at_a_time_has_a_collection(make_collection):
    collection, other = make_collection(), connections.create_connection("default")
    actions.submit(collection, [intake.from_record(OFFICES[0], "")])
    other.cursor().execute("SELECT pg_advisory_lock(%s, %s)", [Lock.INGESTION, collection.pk])
    assert ingestion.drain(collection.pk, 60) is None
    assert states(collection) == {"oslo": "read"}
    other.cursor().execute("SELECT pg_advisory_unlock_all()")
    other.close()
    assert ingestion.drain(collection.pk, 60) and states(collection) == {"oslo": "done"}


def test_deleting_removes_the_file_and_the_words(make_collection, ask):
    collection = make_collection(OFFICES)
    upload(collection, a_txt=b"The zeppelin hangar is closed.")
    ingestion.drain(collection.pk, 60)
    document = collection.documents.get(source="a.txt")
    delete_document(document)
    assert not default_storage.exists(document.file.name)
    assert "a.txt" not in sources(ask(collection, "zeppelin hangar"))


def test_a_new_batch_is_counted_from_nought(make_collection):
    collection = make_collection(OFFICES)
    upload(collection, a_txt=b"One.")
    upload(collection, b_txt=b"Two.")
    progress = queue.progress(collection)
    assert (progress.batch_done, progress.waiting) == (0, 2)


def test_a_note_is_searchable_before_a_large_document_that_came_first(make_collection, monkeypatch):
    collection, prepare, ready = make_collection(OFFICES[:1]), writing.prepare, []

    def watched(index, contents, report):
        if contents[0].source == "river":
            upload(collection, note_txt=b"The ferry leaves at nine.")
        plans = prepare(index, contents, report)
        ready.append(set(collection.documents.values_list("source", flat=True)))
        return plans

    monkeypatch.setattr(writing, "prepare", watched)
    monkeypatch.setattr(writing, "_BATCH", 16)
    actions.submit(collection, [intake.from_record({"source": "river", "text": "\n\n".join(report(150))}, "")])
    ingestion.drain(collection.pk, 600)
    assert ready[-1] == {"oslo", "note.txt"}
    assert states(collection) == {"oslo": "done", "river": "done", "note.txt": "done"}


def test_a_note_is_searchable_while_a_large_file_is_parsed(make_collection, monkeypatch):
    collection, parse_file, noted = make_collection(), parsers.parse_file, threading.Event()

    def slow(name, data, charset):
        assert name == "note.txt" or noted.wait(120)
        return parse_file(name, data.strip(), charset)

    def written(index, plans, write=writing.write):
        write(index, plans)
        noted.set()

    monkeypatch.setattr(parsers, "parse_file", slow)
    monkeypatch.setattr(writing, "write", written)
    upload(collection, large_txt=b"The tide turns." + b" " * 300_000, note_txt=b"The ferry leaves at nine.")
    ingestion.drain(collection.pk, 600)
    assert list(collection.documents.order_by("pk").values_list("source", flat=True)) == ["note.txt", "large.txt"]


def test_a_note_does_not_wait_for_the_lines_of_a_jsonl_file(make_collection):
    collection = make_collection(OFFICES[:1])
    lines = "\n".join(json.dumps({"text": f"Row {number}."}) for number in range(150))
    upload(collection, rows_jsonl=lines.encode(), note_txt=b"The ferry leaves at nine.")
    ingestion.drain(collection.pk, 600)
    assert collection.documents.order_by("pk")[1].source == "note.txt"


def test_a_file_that_has_gone_fails_its_job_and_logs_no_error(make_collection, caplog):
    collection = make_collection()
    upload(collection, a_txt=b"The printer is upstairs.")
    default_storage.delete(collection.jobs.get().file.name)
    ingestion.drain(collection.pk, 600)
    assert states(collection) == {"a.txt": "The stored file is missing. Upload it again."} and not caplog.records
