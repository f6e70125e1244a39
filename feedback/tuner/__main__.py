"""Tune a model on the job in a folder, and export it there. Prints `%` and the share that is done as it goes."""

import json
import logging
import os
import random
import sys
import threading
import time
import warnings
from pathlib import Path

import torch

from feedback.tuner.objectives import OBJECTIVES
from search.inference.export import export

_WARM_UP = 0.1  # of the training, during which the rate rises; it then falls to nothing


def tune(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    torch.manual_seed(0)
    objective, chance = OBJECTIVES[job["part"]](job["model"], folder), random.Random(0)
    model, size, examples = objective.model, objective.batch, job["examples"]
    model.transformers_model.get_input_embeddings().requires_grad_(False)  # most of a multilingual model
    batches = []
    for _ in range(objective.epochs):
        chance.shuffle(examples)
        batches += [examples[at : at + size] for at in range(0, len(examples), size)]
    optimiser = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], objective.rate)
    started = time.monotonic()
    model.train()
    for step, batch in enumerate(batches):
        done = max((step + 0.5) / len(batches), (time.monotonic() - started) / job["seconds"])
        if done >= 1:
            break
        optimiser.param_groups[0]["lr"] = objective.rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        weights = torch.tensor([each["weight"] for each in batch])
        (objective.losses(batch) @ weights / len(batch)).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        print(f"%{done:.3f}", flush=True)
    model.save(str(folder / "tuned"), create_model_card=False)
    kind = objective.kind
    del model, objective, optimiser
    (folder / "exported").mkdir()
    export(kind, str(folder / "tuned"), folder / "exported", known_as=job["name"])


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        tune(Path(sys.argv[1]))
    except Exception as error:
        print(" ".join(str(error).split())[:300] or type(error).__name__)
        sys.exit(1)
