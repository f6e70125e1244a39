"""Gradient descent within a time limit."""

import random
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

Example = dict[str, Any]

_WARM_UP = 0.1  # of the training, during which the rate rises; it then falls to nothing


class Objective(Protocol):
    epochs: int
    batch: int

    def losses(self, batch: Sequence[Example]) -> Tensor: ...


def report_progress(done: float) -> None:
    print(f"%{done:.3f}", flush=True)


def train(
    objective: Objective,
    learners: Iterable[tuple[Any, float]],
    examples: Sequence[Example],
    seconds: float,
    report: Callable[[float], None] = report_progress,
    steps_together: int = 1,
) -> None:
    """`learners` are modules, each with its rate. Gradients add up over `steps_together` batches."""
    chance, examples, size, batches = random.Random(0), list(examples), objective.batch, []
    for _ in range(objective.epochs):
        chance.shuffle(examples)
        batches += [examples[at : at + size] for at in range(0, len(examples), size)]
    groups = [
        {"params": [p for p in module.parameters() if p.requires_grad], "peak": rate} for module, rate in learners
    ]
    optimiser, started = torch.optim.AdamW(groups, fused=True), time.monotonic()
    for step, batch in enumerate(batches, 1):
        done = max((step - 0.5) / len(batches), (time.monotonic() - started) / seconds)
        if done >= 1:
            break
        losses = objective.losses(batch)
        (losses @ losses.new_tensor([example["weight"] for example in batch]) / len(batch) / steps_together).backward()
        if step % steps_together == 0 or step == len(batches):
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
                torch.nn.utils.clip_grad_norm_(group["params"], 1.0)
            optimiser.step()
            optimiser.zero_grad()
        report(done)
