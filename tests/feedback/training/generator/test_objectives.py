"""Each loss against a hand-worked value, and which parts its gradient reaches."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from feedback.training.generator import evaluation, info_rag
from feedback.training.generator.answers import Answered
from search.evaluation.overlap import exact_match, f1

T5, ENCODER = "google/flan-t5-small", "sentence-transformers/all-MiniLM-L6-v2"
EXAMPLE = {
    "question": "How many people work in Oslo?",
    "passages": ["Bergen employs 23 people.", "Oslo employs 55 people."],
    "rows": [2, 0],
    "priors": [0.0, 0.0],
    "good": "55",
    "bad": "23",
}


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setattr("feedback.finetune.objectives._HAS_BFLOAT16", False)


@pytest.fixture
def folder(tmp_path):
    np.save(tmp_path / "vectors.npy", np.eye(4, 384, dtype=np.float32))
    return tmp_path


def reached(module):
    return {name for name, each in module.named_parameters() if each.grad is not None}


def test_distillation_and_preference_by_hand():
    import torch

    from feedback.finetune import generator_objectives

    retriever, teacher = torch.tensor([1.0, 1.0, 2.0]).log(), torch.tensor([3.0, 1.0]).log()
    assert generator_objectives.distillation(retriever, teacher) == pytest.approx(
        0.75 * math.log(3) + 0.25 * math.log(1)
    )
    assert generator_objectives.preference(*torch.tensor([-1.0, -9.0, -3.0, -4.0])) == pytest.approx(
        math.log(1 + math.exp(-0.7))
    )


def test_a_teacher_marks_by_likelihood_and_only_the_query_encoder_learns(folder):
    import torch

    from feedback.finetune import generator_objectives
    from search.inference.local.model import load

    teacher, student = load(T5), generator_objectives.Student(ENCODER, folder, "atlas")
    target = torch.tensor([teacher.target("55")])
    prompts = (torch.tensor([teacher.prompt(EXAMPLE["question"], [each]).ids]) for each in EXAMPLE["passages"])
    each_token = np.array([-teacher.net(ids, labels=target).loss.item() for ids in prompts])
    cosines = student.model.eval().encode(EXAMPLE["question"], normalize_embeddings=True)[:4]
    for student.is_lsr, logits, scale in ((False, each_token * target.shape[1], 20), (True, each_token * 10, 10)):
        wanted, found = (np.exp(each) / np.exp(each).sum() for each in (logits, scale * cosines))
        (loss,) = student.losses([EXAMPLE | {"marks": student.marks(teacher, EXAMPLE)}])
        assert loss.item() == pytest.approx(wanted @ np.log(wanted / found[[2, 0]]), abs=1e-3)
    loss.backward()
    assert reached(student.model) and not reached(teacher.net) and student.vectors.grad is None


def test_joint_training_reaches_the_adapter_and_the_query_encoder_and_dpo_only_the_adapter(folder):
    import torch

    from feedback.finetune import generator_objectives, objectives
    from search.inference.local.readers import READERS

    retriever = objectives.Retriever(ENCODER, folder)
    objectives.make_trainable(retriever.model).eval()
    joint = generator_objectives.Joint(T5, READERS["rag_sequence"], retriever)
    (loss,) = joint.losses([EXAMPLE])
    odds = np.exp(20 * retriever.model.encode(EXAMPLE["question"], normalize_embeddings=True)[[2, 0]])
    target = joint.model.target("55")
    chances = joint.model.apart(EXAMPLE["question"], EXAMPLE["passages"]).token_log_probs(target).sum(1).exp().tolist()
    assert loss.item() == pytest.approx(-math.log(odds @ chances / odds.sum()) / len(target), abs=1e-4)
    loss.backward()
    assert reached(joint.lora) == {name for name, _ in joint.lora.named_parameters() if "lora_" in name}
    assert reached(retriever.model) and not any("word_embeddings" in name for name in reached(retriever.model))
    assert retriever.vectors.grad is None

    preferring = generator_objectives.Preferring(T5, READERS["concatenation"])

    def margin():
        ids = torch.tensor([preferring.model.prompt(EXAMPLE["question"], EXAMPLE["passages"]).ids])
        targets = (torch.tensor([preferring.model.target(EXAMPLE[each])]) for each in ("good", "bad"))
        good, bad = (-preferring.model.net(ids, labels=each).loss.item() * each.shape[1] for each in targets)
        return good - bad

    stock = margin()
    torch.manual_seed(0)
    for weights in (each for name, each in preferring.lora.named_parameters() if "lora_" in name):
        weights.data.normal_(0, 0.03)
    (loss,) = preferring.losses([EXAMPLE])
    loss.backward()
    assert abs(margin() - stock) > 0.05
    assert loss.item() == pytest.approx(math.log1p(math.exp(-0.1 * (margin() - stock))), abs=1e-4)
    assert reached(preferring.lora) == {name for name, _ in preferring.lora.named_parameters() if "lora_" in name}


def test_info_rags_three_contexts():
    sentences, chance = [[f"common{n}", f"rare{n}"] for n in range(5_000)], random.Random(0)
    everything = [word for each in sentences for word in each]
    made = {task: info_rag.context_for(task, sentences, 1, lambda w: "rare" in w, chance) for task in info_rag.MIX}
    assert Counter(info_rag.MIX) == {"extract": 1, "correct": 2, "provide": 2}
    assert made["extract"] == everything and made["provide"] == everything[:2] + everything[4:]
    assert made["correct"][::2] == everything[::2]
    changed = [word for word, own in zip(made["correct"], everything, strict=True) if word != own]
    assert changed.count(info_rag.MASK) / 5_000 == pytest.approx(0.3 * 0.5, abs=0.015)
    assert len(changed) / 5_000 == pytest.approx(0.3 * 0.9, abs=0.02)


def test_answers_are_scored_as_squad_does():
    assert exact_match("The Oslo office.", "oslo office") == 1 > exact_match("Oslo", "Oslo office")
    assert (
        f1("in Oslo harbour", "Oslo") == 0.5 and f1("", "Oslo") == 0 and f1("北京大学", "北京") == pytest.approx(2 / 3)
    )


def test_a_gain_on_corrections_must_not_cost_more_on_accepted_answers():
    corrected = {Answered(f"q{n}", "x", is_correction=True): (0.3 + n / 100, 0.0) for n in range(25)}

    def verdict(count, score, **fields):
        result = evaluation.judge_answers(
            corrected | {Answered(f"a{n}", "x", **fields): (score, 1.0) for n in range(count)}
        )
        return result.passed and ("approval" if result.needs_approval else "live")

    assert verdict(10, 0.95, is_generated=True) == "live"
    assert verdict(10, 0.8, is_generated=True) == verdict(9, 1.0, is_generated=True) == verdict(20, 1.0) == "approval"
    assert not verdict(10, 0.0, is_generated=True) and not verdict(20, 0.2)
    assert not evaluation.judge_answers(dict(list(corrected.items())[:10])).passed
