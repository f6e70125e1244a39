"""A part that the selection loop has never heard of: one class, and its registration."""

import pytest

from feedback.training import registry
from feedback.training.budget import OutOfTime
from feedback.training.trainers.protocol import Part, Result, Stage, Trainer
from search.pipeline.rank.cutoff import CutOff
from tests.feedback.driving import kept, run_of
from tests.feedback.training.conftest import question


class OnePassage(Trainer):
    stage = Stage.LIST
    parts = (Part("one_passage", "Read one passage", ("cut_off",)),)

    def train(self, context, best):
        return Result("used", candidate=best.with_config(cut_off=CutOff(1, None)))


class Slow(Trainer):
    stage = Stage.MODELS
    parts = (Part("slow", "Never ready", ("encoder",)),)

    def train(self, context, best):
        raise OutOfTime


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setattr(registry, "TRAINERS", (OnePassage(), Slow()))
    for trainer in registry.TRAINERS:
        monkeypatch.setitem(registry.PARTS, trainer.parts[0].name, trainer.parts[0])


def test_a_registered_trainer_is_run_reported_and_served(registered, teach, train, api):
    assert len(kept(run_of(api, question("broom"), learn=False))) > 1
    teach()
    job = train()
    assert [(part["part"], part["fate"]) for part in job["parts"]] == [("one_passage", "used"), ("slow", "no_time")]
    assert "one_passage" in api.get("/api/v1/collections/notes/releases/").json()["results"][0]["parts"]
    assert len(kept(run_of(api, question("broom"), learn=False))) == 1
