"""What the generator makes of held-out questions, for the gate. It stops at the job's time with what it has."""

import json
import time
from pathlib import Path
from typing import Any

import torch

from feedback.finetune.loop import report_progress
from search.inference.generation import GenerationRequest
from search.inference.local import model, readers
from search.messages import Problem


def examine(job: dict[str, Any], folder: Path) -> None:
    started, results = time.monotonic(), []
    for at, item in enumerate(job["examples"]):
        if time.monotonic() - started > job["seconds"]:
            break
        try:
            results.append(_generate(job, item) if "briefs" in item else _likelihoods(job, item))
        except Problem:  # it is in a language that the model does not read
            results.append(None)
        report_progress(at / len(job["examples"]))
    (folder / "results.json").write_text(json.dumps(results), encoding="utf-8")


def _generate(job: dict[str, Any], item: dict[str, Any]) -> list[Any]:
    briefs, folders = (
        (GenerationRequest(**fields) for fields in item["briefs"]),
        {k: Path(v) for k, v in job["adapters"].items()},
    )
    return [readers.write(model.load(request.model, folders.get(request.adapter)), request).text for request in briefs]


@torch.no_grad()
def _likelihoods(job: dict[str, Any], item: dict[str, Any]) -> list[Any]:
    """Of the answer's average token, given each passage."""
    teacher = model.load(job["generator"], None)
    log_probs = teacher.apart(item["question"], item["passages"]).token_log_probs(teacher.target(item["good"]))
    return list(log_probs.mean(1).exp().tolist())
