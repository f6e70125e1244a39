"""Have a model tuned in a process of its own, so that torch and its memory leave with it."""

import json
import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from search.core.vectors import Floats
from search.inference import store
from search.messages import Problem
from search.messages import gettext_noop as _

RIVALS = 20_000  # passages that the query encoder's softmax runs over


def new_name() -> str:
    return store.TRAINED + uuid.uuid4().hex


@contextmanager
def run_child(job: dict[str, Any], report: Callable[[float], None], vectors: Mapping[int, Floats]) -> Iterator[Path]:
    """The folder in which the tuner has left its results. Raises Problem."""
    with tempfile.TemporaryDirectory(prefix="whetstone-tuning-") as scratch:
        folder = Path(scratch)
        np.save(folder / "vectors.npy", np.array(list(vectors.values())))
        job = job | {"model": store.unrevised(job["model"])} if "model" in job else job
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        _run(folder, report)
        yield folder


def _run(folder: Path, report: Callable[[float], None]) -> None:
    """The child ends when its input closes, so it cannot outlive a killed job."""
    command = ["nice", sys.executable, "-P", "-m", "feedback.finetune", str(folder)]
    quiet = os.environ | {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "TOKENIZERS_PARALLELISM": "false"}
    quiet["OMP_WAIT_POLICY"] = "PASSIVE"  # threads that spin while they wait crawl on a busy machine
    # Or compiled kernels pile up, one for each length of text.
    quiet |= {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64", "LRU_CACHE_CAPACITY": "64"}
    last = ""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=quiet) as child:
        assert child.stdout
        for line in child.stdout:
            if line.startswith("%"):
                report(float(line[1:]))
            else:
                last = line.strip()
        status = child.wait()
    if status:
        raise Problem(_("The training process stopped (%(cause)s)."), cause=last or f"exit status {status}")
