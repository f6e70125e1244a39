"""Each benchmark's `main` runs in the test process, on tiny data. Sizes that have no option are patched."""

import copy
import importlib
import io
import json
import sys
from contextlib import redirect_stdout, suppress

import numpy as np
import pytest

from feedback.training import tuning
from search.inference import store
from search.pipeline import weights
from tests.benchmarks import data


@pytest.fixture
def run(transactional_db, embedded_services, monkeypatch):
    """What the benchmark prints. The status that it exits with is left out, since some checks are timed."""
    monkeypatch.setattr("django.setup", lambda: None)  # which is done, and would take logging from pytest

    def run(name, *arguments):
        module = importlib.import_module(f"benchmarks.{name}")
        if hasattr(module, "__path__"):
            module = importlib.import_module(f"benchmarks.{name}.__main__")
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        printed = io.StringIO()
        try:
            with redirect_stdout(printed), suppress(SystemExit):
                module.main()
        finally:
            print(printed.getvalue())
        return printed.getvalue()

    return run


@pytest.fixture
def resize(monkeypatch):
    def resize(name, **constants):
        for constant, value in constants.items():
            monkeypatch.setattr(f"benchmarks.{name}.{constant}", value)

    return resize


@pytest.fixture
def folder(tmp_path):
    return data.beir(tmp_path / "museum")


@pytest.fixture(autouse=True)
def written_weights(tmp_path, monkeypatch):
    """Reads what a fit has written, which is not the committed file. The weights in memory are put back."""
    committed = copy.deepcopy(weights.WEIGHTS)
    monkeypatch.setattr(weights, "PATH", path := tmp_path / "weights.json")
    yield lambda: {model: own for model, own in json.loads(path.read_text()).items() if own != committed[model]}
    weights.WEIGHTS.clear()
    weights.WEIGHTS.update(committed)


@pytest.fixture
def quick_tuning(monkeypatch):
    """The generator is tuned in this process. An encoder or a reranker comes back as it went in.

    A real tuning takes half a minute to start and to export, and tests/feedback/training has those.
    """

    def tune(folder, report):
        job = json.loads((folder / "job.json").read_text())
        if job["part"] in ("adapt", "examine"):
            return importlib.import_module("feedback.finetune.__main__").main(folder)
        stock = store.fetch("reranker" if job["part"] == "cross_encoder" else "encoder", job["model"])
        (exported := folder / "exported").mkdir()
        for file in stock.iterdir():
            if file.name == "model.json":
                (exported / file.name).write_text(json.dumps(json.loads(file.read_text()) | {"name": job["name"]}))
            else:
                (exported / file.name).write_bytes(file.read_bytes())
        if job["part"] == "query_encoder":
            np.save(folder / "embedded.npy", [store.encoder(job["model"]).queries(job["to_embed"])] * job["models"])

    monkeypatch.setattr(tuning, "_run", tune)
    monkeypatch.setattr("zlib.Z_DEFAULT_COMPRESSION", 0)  # to compress a model takes seconds
    yield
    for name in store.kept():
        store.discard(name)
