import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.management import call_command

from search.messages import Problem
from search.models import Collection
from tests.search.samples import OFFICES

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "harbour"
    (root / "sub").mkdir(parents=True)
    (root / ".git").mkdir()
    (root / ".git" / "hidden.txt").write_text("Not a document.")
    (root / "sub" / "tides.md").write_text("# Tides\n\nHigh water is at noon.")
    (root / "index.html").write_text("<title>Ferries</title><p>The ferry leaves at nine.</p>")
    (root / "logo.png").write_bytes(b"\x89PNG")
    return root


def stored():
    return set(Collection.objects.get(slug="c").documents.values_list("source", flat=True))


def test_a_refusal_lists_the_nearest_passages(folder, capsys, monkeypatch):
    monkeypatch.setattr("search.pipeline.answer.confidence.RELATED", 2)  # nothing is that likely to be related
    call_command("ingest", str(folder), collection="c")
    capsys.readouterr()
    call_command("ask", "When is high water in spring?", collection="c")
    refusal, nearest = capsys.readouterr().out.split("\n\nNearest passages:\n")
    assert refusal.startswith("The answer is not in these documents.")
    assert nearest.startswith("- Tides (harbour/sub/tides.md)\n  High water is at noon.\n")


def test_ingest_a_folder_then_ask_and_reindex(folder, capsys):
    call_command("ingest", str(folder), collection="c")
    assert stored() == {"harbour/index.html", "harbour/sub/tides.md"}
    assert "skipped  harbour/logo.png" in capsys.readouterr().err
    call_command("ingest", str(folder), collection="c")
    assert "0 added, 2 replaced, 0 failed" in capsys.readouterr().out

    call_command("ask", "When is high water?", collection="c")
    answer, related = capsys.readouterr().out.split("\n\nRelated sections:\n")
    assert answer.endswith("High water is at noon. [1]\n\n[1] harbour/sub/tides.md")
    assert related == "- Ferries (harbour/index.html)\n"

    old = Collection.objects.get().live_index()
    call_command("reindex", collection="c")
    capsys.readouterr()
    call_command("ask", "When does the ferry leave?", "--json", collection="c")
    run = json.loads(capsys.readouterr().out)
    assert run["answer"]["text"] == "The ferry leaves at nine." and run["release"] != old.release


def test_ingest_urls_of_which_one_fails(folder, capsys):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{site.server_port}/"
        with pytest.raises(SystemExit, match="1"):
            call_command("ingest", base, f"{base}gone.pdf", collection="c")
        site.shutdown()
    document = Collection.objects.get().documents.get()
    assert (document.source, document.url, document.title) == (base, base, "Ferries")
    assert "gone.pdf: The address could not be downloaded (404" in capsys.readouterr().err


def test_mistakes_are_named_before_anything_is_made(folder):
    with pytest.raises(Problem, match="no file or folder"):
        call_command("ingest", str(folder), "nowhere", collection="c")
    with pytest.raises(Problem, match="slug"):
        call_command("ingest", str(folder), collection="my notes")
    with pytest.raises(Problem, match="no collection 'c'"):
        call_command("ask", "Why?", collection="c")


@pytest.fixture
def beir(tmp_path):
    def lines(name, rows):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))

    lines("corpus.jsonl", [{"_id": each["source"], "title": each["title"], "text": each["text"]} for each in OFFICES])
    holiday = {"_id": "2", "text": "vacation allowance", "metadata": {"answers": ["moon"]}}
    lines(
        "queries.jsonl",
        [{"_id": "1", "text": "Which day has waffles?", "metadata": {"answers": ["Tuesdays"]}}, holiday],
    )
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels" / "test.tsv").write_text("query-id\tcorpus-id\tscore\r\n1\tbergen\t1\r\n\r\n2\tleave\t1\r\n")
    return tmp_path


def test_eval_compares_configurations_and_writes_run_files_that_score_the_same(beir, capsys):
    call_command("eval", beir, "--config=retriever=keyword", "--config=depth=auto", "--json", output=beir / "out")
    keyword, auto = json.loads(capsys.readouterr().out)
    assert (keyword["nDCG@10"], auto["nDCG@10"], auto["Answer hit"]) == (0.5, 1.0, 0.5)
    assert auto["nDCG@10 gain (95%)"] == [0.0, 1.0]
    ir_measures = pytest.importorskip("ir_measures", reason="it has no wheel for Linux on Arm")
    run = ir_measures.read_trec_run(str(beir / "out" / f"{beir.name}.test.depth-auto.trec"))
    assert (ir_measures.P @ 1).calc_aggregate({"1": {"bergen": 1}, "2": {"leave": 1}}, run) == 1.0
    assert not Collection.objects.exists()


def test_eval_names_a_bad_line(beir):
    (beir / "qrels" / "test.tsv").write_text("1\tbergen\t1\n2\tleave\n")
    with pytest.raises(Problem, match=r"Line 2 of .*test\.tsv"):
        call_command("eval", beir)


def test_ingesting_a_beir_folder_leaves_its_questions_out(beir):
    call_command("ingest", str(beir), collection="c")
    assert stored() == {each["source"] for each in OFFICES}
