"""Learning from bad feedback. The night trains the cheap parts only, which keeps each study to minutes."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.study import Study, fallible

_MEMBERS = 5


def mistaken(missed: float, wrong: float, study: Study) -> Iterator[str]:
    study.reset()
    judge = fallible(missed, wrong)
    for query in study.train:
        study.label(study.owner, query, judge)
    verdict = study.night().report.verdict
    yield study.row(f"{missed:.0%} missed, {wrong:.0%} wrong (verdict: {verdict})", study.tested())


def hostile(study: Study) -> Iterator[str]:
    """Five readers share the questions. Four are honest; then the fifth labels theirs, each the wrong way round."""
    study.reset()
    *honest, vandal = (study.member() for _ in range(_MEMBERS))
    judge = fallible()
    for at, query in enumerate(study.train):
        if at % _MEMBERS < len(honest):
            study.label(honest[at % _MEMBERS], query, judge)
    online, approved = study.tested(), set(study.approved)
    night = study.night()
    nightly = study.tested()
    yield study.row(f"Four honest members, after a night (verdict: {night.report.verdict})", nightly)
    if night.release:
        night.release.delete()
    for query in study.train[len(honest) :: _MEMBERS]:
        study.label(vandal, query, lambda relevant: not relevant)
    study.approved = approved
    yield study.row("With a hostile fifth, at once, against the four", study.tested(), online)
    verdict = study.night().report.verdict
    yield study.row(f"With a hostile fifth, after a night (verdict: {verdict})", study.tested(), nightly)


STUDIES: dict[str, Callable[[Study], Iterator[str]]] = {
    "noisy": partial(mistaken, 0.1, 0.1),
    "random": partial(mistaken, 0.5, 0.5),
    "hostile": hostile,
}
