"""The benchmarks of feedback, training and agents."""

import re
from dataclasses import replace
from xml.etree import ElementTree

from benchmarks import passive
from feedback.training import gate
from tests.benchmarks import data
from tests.benchmarks.output import table


def test_gate(run, resize):
    resize("gate", _POPULATION=10_000)
    rows = table(run("gate", "--trials", 2))
    assert rows["+0.02"][0] == "1.000" and rows["Labels at random"] == ["0.000"] * 3


def test_lists(run, folder):
    rows = table(run("lists", folder))
    assert rows["1"][:2] == ["1", "1.000"] and len(rows) == 5


def test_flywheel(run, tmp_path, quick_tuning):
    folder = data.beir(tmp_path, data.unanswered)
    rows = table(run("flywheel", folder, "ablation", "noisy", "hostile", "--labelled", 5, "--sample", 2))
    assert rows["No feedback"][0] == rows["The cross-encoder"][0] == rows["The warm-up, with no feedback"][0] == "1.000"
    assert "With a hostile fifth, after a night (verdict: too_little)" in rows


def test_coupling(run, folder, quick_tuning, monkeypatch):
    monkeypatch.setattr(gate, "FEWEST_QUESTIONS", 1)
    monkeypatch.setattr("feedback.finetune.generator_objectives.Adapter.epochs", 1)
    rows = table(run("coupling", folder, "shuffled", "sft", "--written", 1))
    assert rows["shuffled"][:2] == ["Dense Recall@5", "1.000"] and rows["sft"][:2] == ["F1", "1.000"]


def test_shadow(run, folder, resize, tmp_path):
    resize("passive", _HELP_DESK=replace(passive._HELP_DESK, population={"helpdesk": 2}, nights=1), _SETTLED=1)
    resize("tastes", _PEOPLE=1, _LEARNING=1, _CHANGED=1, _AT_EASE=1, _TESTED_EVERY=1)
    output = run("shadow", folder, "--seeds", 1, "--searches", 3, "--plot", tmp_path / "curves.svg")
    rows = table(output)
    assert rows["Every search debugged"][-1].endswith("100%") and len(rows["Just after the change"]) == 4
    assert len(ElementTree.parse(tmp_path / "curves.svg").findall("{*}polyline")) == 4
    assert "1 items by arrival" in output and re.search(r"Silent users on museum.* alone \+0\.000", output)
