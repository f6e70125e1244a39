"""The benchmarks of the template store."""

import json

from benchmarks import rewording_cases
from tests.benchmarks import data


def some_templates(path, counts, rewordings):
    """The first so many of each language in the training file."""
    rows = json.loads(rewording_cases.TRAINING.read_text())["templates"]
    rows = [row for language, count in counts.items() for row in [r for r in rows if r["language"] == language][:count]]
    rows = [row | {"rewordings": row["rewordings"][:rewordings], "others": row.get("others", [])[:1]} for row in rows]
    path.write_text(json.dumps({"templates": rows}))
    return path


def test_offer_weights(run, tmp_path, written_weights):
    assert "raise Recall@5" in run("offer_weights", data.beir(tmp_path / "museum", data.two_hop), "--sample", "2")
    assert written_weights().keys() <= {"template/relevance"}


def test_store(run, tmp_path):
    output = run("store", data.beir(tmp_path, data.two_hop), "--judges", "1", "--templates", "4")
    assert "Of 2 test questions, 2 match a template" in output and "Saved plans outrank" in output
    assert "matching takes a median" in output


def test_rewordings(run, tmp_path, folder):
    output = run("rewordings", some_templates(tmp_path / "cases.json", {"en": 1, "zh": 1}, 1), "--unrelated", folder)
    assert "Both {'rewordings': 2, 'matched': 2" in output and "museum, 4 questions" in output


def test_template_weights(run, tmp_path, resize, written_weights):
    cases = some_templates(tmp_path / "cases.json", {"en": 6}, 6)
    resize("template_weights", TRAINING=cases, _FOLDS=2, _NEAREST=1, _RARE=1)
    output = run("template_weights", data.beir(tmp_path / "museum", data.two_hop), "--questions", "1")
    assert "en rewordings: 36" in output and {model.partition("/")[0] for model in written_weights()} == {"template"}
