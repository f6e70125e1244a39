"""Have a model tuned in a process of its own, so that torch and its memory leave with it."""

import json
import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from feedback.training.dataset import TrainingQuery
from feedback.training.trainers.nudge import credence
from search.core.query_terms import QueryTerms
from search.core.vectors import Floats
from search.inference import store
from search.messages import Problem
from search.messages import gettext_noop as _
from search.pipeline.resources import Resources

_NEGATIVES = 3
RIVALS = 20_000  # passages that the query encoder's softmax runs over
_CREDIBLE = 0.1  # of a click on the first passage, or more

Scores = Mapping[str, Mapping[int, float]]  # by question, then by passage


def tune(
    part: str,
    model: str,
    asked: Sequence[TrainingQuery],
    scores: Scores,
    resources: Resources,
    seconds: float,
    report: Callable[[float], None],
    berm: bool = False,
) -> str:
    """The stored model's name. Training stops after `seconds`, and keeps what it has. Raises Problem."""
    name, examples = new_name(), _examples(asked, scores)
    ids = sorted({pk for _, group, _ in examples for pk in group})
    rivals = resources.corpus.sample(RIVALS) if part == "query_encoder" else []
    vectors = resources.corpus.vectors(list({*ids, *rivals}))
    passages = {each.id: each for each in resources.corpus.passages(ids) if each.id in vectors}
    rows, tasks = {pk: row for row, pk in enumerate(vectors)}, []
    for question, group, weight in examples:
        if not passages.keys() >= set(group):
            continue
        texts = [passages[pk].indexed for pk in group]
        tasks.append({"question": question, "texts": texts, "row": rows[group[0]], "weight": weight})
        if part == "cross_encoder":
            tasks[-1]["level"] = float(resources.reranker().scores(question, texts).mean())
        if part == "encoder" and berm:
            best, wording = passages[group[0]], QueryTerms(resources.corpus, question)
            spans = [(len(texts[0]) - len(best.text) + np.array([p.start, p.end])).tolist() for p in best.parts]
            essential = np.argmax([wording.covered(texts[0][start:end]) for start, end in spans])
            tasks[-1] |= {"sentences": spans, "essential": int(essential)}
    if not tasks:
        raise Problem(_("No example is left to train on."))
    job = {"part": part, "model": model, "name": name, "seconds": seconds, "examples": tasks}
    with done(job, report, vectors) as folder:
        store.keep(name, folder / "exported")
    return name


def new_name() -> str:
    return store.TRAINED + uuid.uuid4().hex


@contextmanager
def done(job: dict[str, Any], report: Callable[[float], None], vectors: Mapping[int, Floats]) -> Iterator[Path]:
    """The folder in which the tuner has left its results. Raises Problem."""
    with tempfile.TemporaryDirectory(prefix="whetstone-tuning-") as scratch:
        folder = Path(scratch)
        np.save(folder / "vectors.npy", np.array(list(vectors.values())))
        job = job | {"model": store.unrevised(job["model"])} if "model" in job else job
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        _run(folder, report)
        yield folder


def _examples(asked: Sequence[TrainingQuery], scores: Scores) -> list[tuple[str, list[int], float]]:
    """A question, a liked passage followed by hard negatives, and a weight. Disliked passages are the first choice."""
    examples = []
    for question in asked:
        own = scores[question.key]
        liked = {pk for choice in question.preferences for pk, value in choice.values.items() if value >= 0.5}
        for choice in question.preferences:
            hard = sorted(own.keys() - liked, key=lambda pk: (pk not in choice.values, -own[pk]))[:_NEGATIVES]
            weights = credence(choice, own).items()
            credible = ((pk, weight) for pk, weight in weights if weight >= _CREDIBLE * choice.weight)
            examples += [(question.text, [pk, *hard], weight) for pk, weight in credible if hard]
    return examples


def _run(folder: Path, report: Callable[[float], None]) -> None:
    """The child ends when its input closes, so it cannot outlive a killed job."""
    command = ["nice", sys.executable, "-P", "-m", "feedback.finetune", str(folder)]
    quiet = os.environ | {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "TOKENIZERS_PARALLELISM": "false"}
    quiet["OMP_WAIT_POLICY"] = "PASSIVE"  # threads that spin while they wait crawl on a busy machine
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
