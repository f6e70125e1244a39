"""Measure the citation check on `benchmarks/data/claims.jsonl`, or fit its weights.

    python -m benchmarks.citations [--fit] [--answers FILE]

FILE has real models' answers, a line each, with `origin`, `question`, `sources`, `answer` and its `unsupported` words.
Every second one of the origin `mtrag` is fitted on. No other is.
"""

import argparse
import json
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median
from typing import Any

import django

from benchmarks.changes import changed
from benchmarks.defaults.fitting import Choice, fit, outcome
from search.core.answer import Sentence
from search.core.passage import Passage
from search.inference import cache
from search.messages import Problem
from search.pipeline import weights
from search.pipeline.answer.llm.answer_filter import AnswerFilter
from search.pipeline.answer.llm.splitter import Splitter
from search.pipeline.answer.support.attribution import Attributor, Judges
from search.pipeline.answer.support.premises import Source
from search.pipeline.calibration import Calibration
from search.text.language import is_chinese

CLAIMS = Path(__file__).parent / "data" / "claims.jsonl"
_TIMED = 20  # answers
_REAL = 3  # the weight of real answers, which stray further from their sources than the written cases do


@dataclass(frozen=True)
class Case:
    split: str
    question: str
    sources: Sequence[str]
    sentences: Sequence[tuple[str, str]]  # each with its kind
    weight: float = 1  # of its faithful sentences

    def attributor(self, judges: Judges) -> Attributor:
        passages = (Passage(at, at, "", "", "", text) for at, text in enumerate(self.sources))
        return Attributor(self.question, [Source.of(passage) for passage in passages], judges)


def judges_for(multilingual: bool) -> Judges:
    from search.index import choice
    from search.inference import store

    pair = choice.MULTILINGUAL if multilingual else choice.ENGLISH
    encoder, model = store.encoder(pair.encoder), store.entailment(choice.entailment_for(pair.reranker))
    unrelated = cache.text_vectors(encoder, ["The bus leaves at noon.", "Copper conducts heat well."])
    calibration = Calibration(floor=float(unrelated[0] @ unrelated[1]))

    def similarity(text: str, others: Sequence[str]) -> list[float]:
        vector = cache.vector(encoder, text)
        return [calibration.similarity(float(vector @ other)) for other in cache.text_vectors(encoder, others)]

    return Judges(similarity, lambda: model)


def written_cases() -> Iterator[Case]:
    for row in map(json.loads, CLAIMS.read_text(encoding="utf-8").splitlines()):
        sentences = [(kind, text) for kind in ("faithful", "invented", "no_claim") for text in row[kind]]
        sentences += ((one["kind"], one["text"]) for one in row["changed"])
        yield Case(row["split"], row["question"], row["sources"], sentences)


def real_case(row: dict[str, Any]) -> Case:
    splitter = Splitter()
    texts = (piece.text for piece in (*splitter.feed(row["answer"]), *splitter.close()))
    claims = [("faithful", text) for text in texts if not text.rstrip("*").endswith((":", "?"))]
    return Case("train", row["question"], row["sources"], claims, _REAL)


def with_strays(case: Case, other: Case) -> Case:
    """With another case's faithful sentences, which its own sources know nothing of."""
    return replace(case, sentences=[("unrelated", text) for kind, text in other.sentences if kind == "faithful"])


def with_changes(case: Case) -> Case:
    """With its faithful sentences, and the changes to them that a rule can make."""
    faithful = [(kind, text) for kind, text in case.sentences if kind == "faithful"]
    return replace(case, sentences=[*faithful, *(one for _, text in faithful for one in changed(text))])


def fitted(cases: Sequence[Case], english: Judges, multilingual: Judges) -> dict[str, dict[str, float]]:
    outcomes: dict[str, list[Choice]] = defaultdict(list)
    for case in cases:
        judges = multilingual if is_chinese(case.question) else english
        for attributor in map(case.attributor, (judges, Judges(judges.similarity))):
            for kind, text in case.sentences:
                if not (claim := attributor.claim(text)).terms:
                    continue
                _, faults, is_exact = attributor.read(claim, ())
                for name, fault in faults.items():
                    if kind in (name, "faithful"):
                        weight = case.weight if kind == "faithful" else 1
                        outcomes[fault.model].append(outcome(fault.features, kind == name, weight))
                # A real answer's asides are not labelled.
                if is_exact and (kind == "unrelated" or "no_claim" in dict(case.sentences)):
                    outcomes["aside"].append(outcome(attributor.aside(claim).features, kind == "no_claim", 1))
    return {model: fit(own, 0.002) for model, own in outcomes.items()}


def marked_sentences(case: Case, answer: str, judges: Judges) -> list[str] | None:
    """None if nothing in it is supported."""
    answer_filter = AnswerFilter(case.attributor(judges), [])
    try:
        outputs = [*answer_filter.feed(answer), *answer_filter.close(False)]
    except Problem:
        return None
    return [output.text for output in outputs if isinstance(output, Sentence) and output.unsupported]


def report_marks(name: str, cases: Iterable[Case], judges: Judges) -> None:
    marked = defaultdict(list)
    for case in cases:
        attributor = case.attributor(judges)
        for kind, text in case.sentences:
            marked[kind].append(attributor.check(text, ()).unsupported)
    print(f"{name}, marked:", ", ".join(f"{kind} {fmean(own):.2f} ({len(own)})" for kind, own in marked.items()))


def report_time(name: str, cases: Sequence[Case], judges: Judges) -> None:
    seconds = []
    for case in cases[:_TIMED]:
        cache.forget()
        started = time.perf_counter()
        marked_sentences(case, " ".join(text for _, text in case.sentences[:6]), judges)
        seconds.append(time.perf_counter() - started)
    print(f"{name}, six sentences: {median(seconds):.2f} s at the median, and {max(seconds):.2f} s at most")


def report_answers(name: str, rows: Sequence[dict[str, Any]], judges: Judges) -> None:
    marked = [marked_sentences(real_case(row), row["answer"], judges) != [] for row in rows]
    print(f"{name}: a mark on {fmean(marked):.2f} of {len(rows)} faithful answers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fit", action="store_true", help="write the weights to search/pipeline/weights.json first")
    parser.add_argument("--answers", type=Path, metavar="FILE")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    cases, english, multilingual = list(written_cases()), judges_for(False), judges_for(True)
    lines = options.answers.read_text(encoding="utf-8").splitlines() if options.answers else []
    real = [row for row in map(json.loads, lines) if row["origin"] == "mtrag"]
    if options.fit:
        training = [case for case in cases if case.split == "train"]
        strays = [with_strays(*pair) for pair in pairwise(training)]
        training += [*strays, *(with_changes(case) for case in (*training, *map(real_case, real[::2])))]
        weights.WEIGHTS.update(fitted(training, english, multilingual))
        weights.PATH.write_text(json.dumps(weights.WEIGHTS, indent=2) + "\n", encoding="utf-8")
    for name, judges in (("English", english), ("Chinese", multilingual)):
        own = [case for case in cases if case.split == "test" and is_chinese(case.question) == (name == "Chinese")]
        report_marks(name, own, judges)
        report_marks(f"{name}, changed by rule", map(with_changes, own), judges)
        report_time(name, own, judges)
    if real:
        report_marks("Real answers, changed by rule", (with_changes(real_case(row)) for row in real[1::2]), english)
        report_answers("The half that is fitted on", real[::2], english)
        report_answers("The other half", real[1::2], english)


if __name__ == "__main__":
    main()
