"""What the generator makes of held-out questions, for the gate. It stops at the job's time with what it has."""

import json
import time
from pathlib import Path
from typing import Any

import torch

from feedback.finetune.loop import show
from search.inference.generation import GenerationRequest
from search.inference.local import model, readers
from search.messages import Problem


def examine(job: dict[str, Any], folder: Path) -> None:
    started, results = time.monotonic(), []
    for at, item in enumerate(job["examples"]):
        if time.monotonic() - started > job["seconds"]:
            break
        try:
            results.append(_written(job, item) if "briefs" in item else _chances(job, item))
        except Problem:  # it is in a language that the model does not read
            results.append(None)
        show(at / len(job["examples"]))
    (folder / "results.json").write_text(json.dumps(results), encoding="utf-8")


def _written(job: dict[str, Any], item: dict[str, Any]) -> list[Any]:
    briefs, folders = (
        (GenerationRequest(**each) for each in item["briefs"]),
        {k: Path(v) for k, v in job["adapters"].items()},
    )
    return [readers.write(model.load(each.model, folders.get(each.adapter)), each).text for each in briefs]


@torch.no_grad()
def _chances(job: dict[str, Any], item: dict[str, Any]) -> list[Any]:
    """Of the answer's average token, given each passage."""
    teacher = model.load(job["generator"], None)
    each = teacher.apart(item["question"], item["passages"]).token_log_probs(teacher.target(item["good"]))
    return list(each.mean(1).exp().tolist())
