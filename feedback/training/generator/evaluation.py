"""Two releases compared on answers that neither was trained on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from feedback.schemas.training_report import Gain
from feedback.training import gate
from feedback.training.budget import Clock
from feedback.training.generator.answers import Answered
from feedback.training.generator.datasets import GeneratorDatasets, Report, run_test
from feedback.training.measures import gain
from search.core.evidence import Evidence
from search.evaluation.overlap import f1
from search.pipeline.experimental.local_answerer import priors

FEWEST_ACCEPTED = 10
_TOLERATED = 0.1  # of F1, on the local model's own accepted answers
_SEARCHING = 0.5  # of a test's time, at most

Scores = dict[Answered, tuple[float, float]]  # the new release's, and the old one's


@dataclass(frozen=True)
class Result:
    gain: Gain
    passed: bool
    needs_approval: bool = False  # it spoils accepted answers, or too few of them could show that


def compare_answers(
    new: GeneratorDatasets, old: GeneratorDatasets, answers: Sequence[Answered], seconds: float, report: Report
) -> Result:
    """F1 against what members wrote.

    People correct only what the live release got wrong, so any change tends to gain there. Accepted answers show the
    other side, and the new release must be ahead over both.
    """
    clock, items = Clock(seconds), []
    for answer, *reads in _retrieve_both(new, old, answers, clock, report):
        sides = zip((new, old), reads, strict=True)
        briefs = [asdict(side.generator.request(answer.question, read, side.methods.reader)) for side, read in sides]
        items.append((answer, {"briefs": briefs}))
    written = run_test((new, old), [item for _, item in items], max(1, clock.left), report)
    done = ((answer, texts) for (answer, _), texts in zip(items, written, strict=False) if texts)
    return judge_answers({answer: (f1(ours, answer.good), f1(theirs, answer.good)) for answer, (ours, theirs) in done})


def judge_answers(scores: Scores) -> Result:
    corrected = _gain(scores, lambda answer: answer.is_correction)
    own = _gain(scores, lambda answer: answer.is_generated)
    passed = gate.is_significant(corrected) and _gain(scores).mean > 0 and corrected.mean + own.mean > 0
    return Result(corrected, passed, needs_approval=own.questions < FEWEST_ACCEPTED or own.mean < -_TOLERATED)


def compare_evidence(
    new: GeneratorDatasets, old: GeneratorDatasets, answers: Sequence[Answered], seconds: float, report: Report
) -> Result:
    """How likely the passages that are read make the wanted answer: weighed by their scores, and the first alone."""
    clock, items = Clock(seconds), []
    for answer, *reads in _retrieve_both(new, old, answers, clock, report):
        texts = list(dict.fromkeys(item.passage.indexed for read in reads for item in read))
        items.append((answer, reads, {"question": answer.question, "good": answer.good, "passages": texts}))
    soft: Scores = {}
    hard: Scores = {}
    results = run_test((old,), [item for *_, item in items], max(1, clock.left), report)
    for (answer, reads, item), likelihoods in zip(items, results, strict=False):
        chances = dict(zip(item["passages"], likelihoods, strict=True))
        ours, theirs = (np.array([chances[evidence.passage.indexed] for evidence in read]) for read in reads)
        soft[answer] = float(_weights(reads[0]) @ ours), float(_weights(reads[1]) @ theirs)
        hard[answer] = float(ours[0]), float(theirs[0])
    return Result(_gain(soft), gate.is_significant(_gain(soft)) and _gain(hard).mean > 0)


def _retrieve_both(
    new: GeneratorDatasets, old: GeneratorDatasets, answers: Sequence[Answered], clock: Clock, report: Report
) -> Iterator[tuple[Answered, list[Evidence], list[Evidence]]]:
    for answer in answers:
        if clock.spent > _SEARCHING * clock.seconds:
            return
        report(0)
        theirs = old.read(answer.question)
        ours = theirs if new.resources is old.resources else new.read(answer.question)
        if ours and theirs:
            yield answer, ours, theirs


def _weights(read: Sequence[Evidence]) -> np.ndarray:
    odds = np.exp(priors(read, "replug"))
    return odds / odds.sum()


def _gain(scores: Scores, counts: Callable[[Answered], bool] = lambda answer: True) -> Gain:
    ours, theirs = ({answer.key: pair[side] for answer, pair in scores.items()} for side in (0, 1))
    return gain(ours, theirs, {answer.key: answer.weight for answer in scores if counts(answer)})
