"""The benchmarks of searching, answering and reading files."""

import json
import shutil

from benchmarks import parsing
from search.inference import store
from tests.benchmarks import data
from tests.benchmarks.output import claims, table
from tests.search.inference import tiny
from tests.search.inference.chat.conftest import scripted  # noqa: F401


def test_speed(run, folder):
    rows = table(output := run("speed", folder, "--queries", 2))
    assert "16 passages, 2 queries" in output and "with the fp32 models" in output
    assert all(float(rows[name][3]) > 0 for name in ("Whetstone", "Bare inference", "In one process", "Stock"))
    assert [cells[-1] for name, cells in rows.items() if ", " in name] == ["1.000"] * 6


def test_rgb(run, tmp_path):
    rows = table(run("rgb", data.rgb(tmp_path / "en_fact.json")))
    assert rows["True only"] == ["2", "0.00", "1.00", "0.00"] and rows["True and falsified"][1] == "1.00"


def test_readers(run, folder, tmp_path):
    rows = table(run("readers", folder, data.rgb(tmp_path / "en_fact.json"), "--sample", 1))
    assert rows["EM / F1 / ms"] == ["museum, clean", "museum, noisy", "en_fact, falsified"]
    assert rows["concatenation"][0].startswith("1.00 / 1.00") and rows["closed-book"][0].startswith("0.00 / 0.00")


def test_language_model(run, folder, scripted, settings):  # noqa: F811
    settings.WHETSTONE_LLM_MODEL, settings.OPENAI_BASE_URL = "test-model", scripted.url
    scripted.default = lambda request: next(f"{text} [1]" for text in data.DOCUMENTS.values() if text in request.prompt)
    output = run("language_model", folder, "depth=fast", "--sample", 1)
    assert "no model: Recall@5 1.000, answer hit 1.00" in output and "1 written by the model" in output


def test_debugging(run, folder, resize):
    blame = json.loads(run("debugging", "blame", folder, "--sample", 3))
    assert blame["planted, then blamed"]["evidence"] == {"evidence": 1}
    resize("grades", GRADED=1)
    grades = json.loads(run("debugging", "grades", data.beir(folder / "hops", data.two_hop), "--sample", 2))
    assert grades["questions"] == 2 and grades["after"] > 0


def test_oversized(run):
    assert "nested deeper than" in table(run("oversized", "nested.json"))["nested.json"][-1]


def test_parsing(run):
    rows = table(run("parsing", "--sections", 2))
    assert all(float(rows[suffix][-1]) > 0 for suffix in parsing.FILES)


def test_encoders(run, tmp_path, settings):
    encoder = tiny.encoder(tmp_path / "encoder")
    settings.WHETSTONE_COLBERT = tiny.colbert(tmp_path / "colbert")
    rows = table(run("encoders", data.casual(tmp_path / "casual"), "--encoders", encoder, "--colbert"))
    shutil.rmtree(store.folder("encoder", encoder))
    shutil.rmtree(store.folder("colbert", settings.WHETSTONE_COLBERT))
    assert rows["Default, reranked"][:4] == ["2", "1.00", "1.00", "1.000"] and "Default, with ColBERT" in rows
    assert float(rows[f"{encoder}, alone"][3]) < float(rows["Default, alone"][3])  # its weights are random


def test_scale(run, folder):
    sizes = "--small 20 --large 100 --events 20 --questions 2 --documents 0"
    output = run("scale", folder, *sizes.split())
    assert "dense recall@10 with no filter, among 100 of 100" in claims(output, "ok")
    assert "real, recall@10: 1.000" in output and "at depth fast with 20 events" in output
