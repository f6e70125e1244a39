"""Do the job in a folder, and leave the result there. Prints `%` and the share that is done as it goes."""

import json
import logging
import os
import sys
import threading
import warnings
from pathlib import Path
from typing import Any

import torch

from feedback.finetune import generator_evaluation, generator_objectives, query_encoder
from feedback.finetune.loop import train
from feedback.finetune.objectives import OBJECTIVES, export_tuned, make_trainable


def tune(job: dict[str, Any], folder: Path) -> None:
    objective = OBJECTIVES[job["part"]](job["model"], folder)
    train(objective, [(make_trainable(objective.model), objective.rate)], job["examples"], job["seconds"])
    kind = objective.kind
    objective.model.save(str(folder / "tuned"), create_model_card=False)
    del objective
    export_tuned(kind, folder, job["name"])


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    torch.manual_seed(0)
    {
        "query_encoder": query_encoder.tune,
        "teach": generator_objectives.teach,
        "adapt": generator_objectives.adapt,
        "examine": generator_evaluation.examine,
    }.get(job["part"], tune)(job, folder)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        main(Path(sys.argv[1]))
    except Exception as error:
        print(" ".join(str(error).split())[:300] or type(error).__name__)
        sys.exit(1)
