"""Fit the weights of template matching, and write them to search/pipeline/weights.json.

python -m benchmarks.template_weights FOLDER... [--sample N] [--questions N] [--output FILE]

The rewordings are those of data/rewordings-train.json. The folders' training questions are taken to fit none of its
patterns. Where a folder has plans, a question also fits the pattern that is proposed for it, and no other's.
It first prints what the fit gives in cross-validation, for templates that it has not seen.
"""

import argparse
import json
import os
import random
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import django
import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
django.setup()

from benchmarks.defaults.fitting import Choice, fit, outcome  # noqa: E402
from benchmarks.market import plans_of  # noqa: E402
from benchmarks.rewording_cases import TRAINING, Case, Rewording, bare, questions_of, read_cases  # noqa: E402
from feedback.schemas.patterns import SLOT, Asked, Pattern  # noqa: E402
from feedback.store.matching import matcher as matching  # noqa: E402
from feedback.store.matching import slot_filling  # noqa: E402
from feedback.store.matching.matcher import Candidate, Matcher, Reading  # noqa: E402
from feedback.store.matching.screening import SCREEN_MODEL  # noqa: E402
from feedback.store.matching.slot_filling import ASSIGNMENT_MODEL, SPAN_MODEL  # noqa: E402
from feedback.store.matching.span_features import span_features  # noqa: E402
from feedback.store.slots import extract_slots  # noqa: E402
from feedback.store.starters import STARTERS  # noqa: E402
from search.core.vectors import Floats  # noqa: E402
from search.evaluation import beir  # noqa: E402
from search.index import choice  # noqa: E402
from search.inference import store  # noqa: E402
from search.pipeline import weights  # noqa: E402
from search.pipeline.weights import WEIGHTS, Instance  # noqa: E402
from search.text.language import is_chinese  # noqa: E402

_FOLDS = 4
_NEAREST = 5  # patterns for each question of a folder
_RARE, _SLIGHT = 4, 0.05  # the choices that a span's feature must occur in, and the least weight that is kept
_RIVAL, _SAME = 0.3, 0.7  # the weight of a rewording with another pattern, and the cosine of two that may mean the same
_OWN = 0.2  # the weight of a question with its own pattern
_LOOK_ALIKE = 0.5  # the weight of one. The file has far more of them than people ask


class Pair(NamedTuple):
    question: str
    case: Case
    right: Rewording | None  # none if the question does not fit the pattern
    weight: float

    @property
    def matcher(self) -> Matcher:
        return matcher_for(self.question)

    def screened(self) -> Instance:
        return self.matcher.screened(self.case.pattern, nearness(self.question, [self.case])[self.case.pattern])

    def outcome(self, judged: Instance) -> Choice:
        return outcome(judged.features, self.right is not None, self.weight)


@cache
def matcher_for(question: str) -> Matcher:
    pair = choice.MULTILINGUAL if is_chinese(question) else choice.ENGLISH
    return Matcher(question, store.encoder(pair.encoder), partial(store.entailment, choice.entailment_for(pair[1])))


@cache
def pattern_vector(pattern: str, chinese: bool) -> Floats:
    pair = choice.MULTILINGUAL if chinese else choice.ENGLISH
    return matching.pattern_vectors([pattern], store.encoder(pair.encoder))[0]


def nearness(question: str, cases: Sequence[Case]) -> dict[str, float]:
    """Of the patterns in its language."""
    vector, chinese = matcher_for(question).vector(), is_chinese(question)
    patterns = (case.pattern for case in cases if (case.language == "zh") == chinese)
    return {pattern: float(pattern_vector(pattern, chinese) @ vector) for pattern in patterns}


def nearest(question: str, cases: Sequence[Case]) -> list[Case]:
    cosines = nearness(question, cases)
    return sorted((case for case in cases if case.pattern in cosines), key=lambda case: -cosines[case.pattern])[
        :_NEAREST
    ]


def fold_of(case: Case) -> int:
    return zlib.crc32(case.pattern.encode()) % _FOLDS


def rewordings_of(cases: Sequence[Case]) -> Iterator[tuple[Case, Rewording]]:
    return ((case, one) for case in cases for one in case.rewordings)


def fit_sparse(choices: Sequence[Choice], penalty: float) -> dict[str, float]:
    """As `fit`, for thousands of features. They are not standardised, so that a rare word gets little weight."""
    choices = [each for each in choices if any(each.right)]
    options = [option for each in choices for option in each.options]
    seen = Counter(name for each in choices for name in {name for option in each.options for name in option})
    columns = {name: at for at, name in enumerate(sorted(name for name in seen if seen[name] >= _RARE))}
    rows = [{columns[name]: value for name, value in option.items() if value and name in columns} for option in options]
    cells = [value for row in rows for value in row.values()], [column for row in rows for column in row]
    matrix = csr_array((*cells, np.cumsum([0, *map(len, rows)])), (len(rows), len(columns)), float)
    right, sizes = np.concatenate([each.right for each in choices]), [len(each.options) for each in choices]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(choices)), sizes)

    def loss(values: Floats) -> tuple[float, Floats]:
        scores = matrix @ values
        odds = np.exp(np.maximum(scores - np.maximum.reduceat(scores, starts)[owner], -500))
        total, of_right = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        gradient = (odds * (1 / total[owner] - right / of_right[owner])) @ matrix
        return np.log(total / of_right).sum() + penalty * values @ values, gradient + 2 * penalty * values

    found = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", tol=1e-6).x
    return {name: round(float(found[at]), 2) for name, at in columns.items() if abs(found[at]) >= _SLIGHT}


def fit_spans(cases: Sequence[Case]) -> list[dict[str, float]]:
    """Without each fold, and then with all. The later models learn from spans of templates that it has not seen."""
    choices = []
    for case, one in rewordings_of(cases):
        alignment = matcher_for(one.question).alignment(case.pattern, [case.example.slots])
        spans = slot_filling.candidate_spans(alignment)
        for slot, name in enumerate(alignment.slot_names):
            right = [bare(alignment.words(span)) == bare(one.slots[name]) for span in spans]
            choices.append((fold_of(case), Choice([span_features(alignment, span, slot) for span in spans], right, 1)))
    return [fit_sparse([each for own, each in choices if own != fold], 1) for fold in range(_FOLDS + 1)]


def fit_assignments(cases: Sequence[Case], spans: Sequence[dict[str, float]]) -> None:
    WEIGHTS[ASSIGNMENT_MODEL], choices = {}, []
    for case, one in rewordings_of(cases):
        WEIGHTS[SPAN_MODEL] = spans[fold_of(case)]
        alignment = matcher_for(one.question).alignment(case.pattern, [case.example.slots])
        found = slot_filling.likeliest_assignments(alignment)
        right = [one.is_filled_by(alignment.slots(assignment)) for assignment, _ in found]
        choices.append(Choice([features for _, features in found], right, 1))
    WEIGHTS[ASSIGNMENT_MODEL] = fit(choices, 0.003)


def drafted(folder: Path) -> list[Case]:
    """Proposed patterns are long and have many slots, which can take nearly any question's words."""
    if not (folder / "queries.jsonl").exists():
        return []
    train, cases = beir.queries_of(folder, "train", None), []
    plans = plans_of(folder, train)
    for query in (each for each in train if len(plans[each.id]) > 1):
        pattern, _searches = extract_slots(query.text, plans[query.id])
        if slots := Pattern.parse(pattern).filled(Asked(query.text)):
            cases.append(Case("en", pattern, Rewording(query.text, slots), [], []))
    return cases


def rivals_of(case: Case, cases: Sequence[Case]) -> list[Case]:
    """Patterns that its rewordings do not fit: other templates', but for the likest, and the starters'.

    The starters for steps and for comparisons are general enough to fit many, so they are left out.
    """
    others = [other for other in cases if fold_of(other) == fold_of(case)]
    asked = " ".join(SLOT.sub(" ", case.pattern).split())
    likest = nearest(asked, cases)
    texts = (text for spec in STARTERS.values() for text in spec.patterns)
    general = [text for text in texts if "{task}" not in text and "{point}" not in text]
    starters = [Case("zh" if is_chinese(text) else "en", text, Rewording(text, {}), [], []) for text in general]
    alike = nearness(asked, starters)
    return [other for other in others if other not in likest] + [
        one for one in starters if alike.get(one.pattern, 1) < _SAME
    ]


def labelled(cases: Sequence[Case], strays: Sequence[str], drafts: Sequence[Case]) -> Iterator[Pair]:
    for case in cases:
        rivals = rivals_of(case, cases)
        for one in case.rewordings[::2]:
            yield from (Pair(one.question, other, None, _RIVAL) for other in nearest(one.question, rivals)[:3])
        yield from (Pair(one.question, case, one, 1) for one in case.rewordings)
        yield from (Pair(question, case, None, _LOOK_ALIKE) for question in case.others)
    yield from (Pair(case.example.question, case, case.example, _OWN) for case in drafts)
    for question, among in [*((one, cases) for one in strays), *((case.example.question, drafts) for case in drafts)]:
        unfit = (case for case in nearest(question, among) if not Pattern.parse(case.pattern).filled(Asked(question)))
        yield from (Pair(question, case, None, 1) for case in unfit)


def read(pairs: Iterable[Pair], spans: Sequence[dict[str, float]]) -> Iterator[tuple[Pair, Reading]]:
    for pair in pairs:
        WEIGHTS[SPAN_MODEL] = spans[fold_of(pair.case)]
        if reading := pair.matcher.read(pair.case.pattern, [pair.case.example.slots]):
            yield pair, reading


def fit_cascade(rows: Sequence[tuple[Pair, Reading]]) -> None:
    """The screen cannot tell look-alikes from rewordings, and is not asked to."""
    plain = (pair for pair, _ in rows if pair.question not in pair.case.others)
    WEIGHTS[SCREEN_MODEL] = fit([pair.outcome(pair.screened()) for pair in plain], 0.0003)
    for model, step, least in (
        (matching.WORDS_MODEL, None, 0.0),
        (matching.RESEMBLANCE_MODEL, Matcher.compared, matching.WORTH_COMPARING),
        (matching.ENTAILMENT_MODEL, Matcher.inferred, matching.WORTH_READING),
    ):
        if step:
            rows = [(pair, step(pair.matcher, one)) for pair, one in rows if one.chance >= least]
        WEIGHTS[model] = fit([pair.outcome(one.judged) for pair, one in rows], 0.001)
    choices = []
    for pair, one in rows:
        if pair.right in pair.case.rewordings and pair.right and one.rivals:
            found = pair.matcher.with_rivals(one)
            right = [pair.right.is_filled_by(each.slots) for each in found]
            choices.append(Choice([pair.matcher.slot_features(each) for each in found], right, 1))
    WEIGHTS[matching.SLOTS_MODEL] = fit(choices, 0.003)


def cross_validate(rows: Sequence[tuple[Pair, Reading]], spans: Sequence[dict[str, float]]) -> None:
    counts: Counter[str] = Counter()
    for fold in range(_FOLDS):
        fit_cascade([row for row in rows if fold_of(row[0].case) != fold])
        WEIGHTS[SPAN_MODEL] = spans[fold]
        for pair in (pair for pair, _ in rows if fold_of(pair.case) == fold and pair.case.rewordings):
            case, matcher = pair.case, pair.matcher
            shortlist = matcher.shortlist([Candidate(case.pattern, 0, nearness(pair.question, [case])[case.pattern])])
            found = matcher.matches({each: [case.example.slots] for each in shortlist})
            kind = "rewordings" if pair.right else "look-alikes" if pair.question in case.others else "other questions"
            counts[f"{case.language} {kind}"] += 1
            counts[f"{case.language} {kind} matched"] += bool(found)
            if pair.right and found:
                counts[f"{case.language} {kind} matched with the right slots"] += pair.right.is_filled_by(
                    found[0].slots
                )
    print(*(f"{name}: {count}" for name, count in sorted(counts.items())), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, help="templates, at most. The file's first are taken")
    parser.add_argument("--questions", type=int, default=120, help="of each folder, at most")
    parser.add_argument("--output", type=Path, default=weights.PATH)
    options = parser.parse_args()
    cases, strays, drafts = read_cases(TRAINING)[: options.sample], [], []
    for folder in options.folders:
        questions = questions_of(folder, "train")
        drafts += drafted(folder)[: options.questions]
        strays += random.Random(0).sample(questions, min(options.questions, len(questions)))
    spans = fit_spans(cases)
    fit_assignments(cases, spans)
    rows = list(read(labelled(cases, strays, drafts), spans))
    cross_validate(rows, spans)
    fit_cascade(rows)
    WEIGHTS[SPAN_MODEL] = spans[-1]
    options.output.write_text(json.dumps(WEIGHTS, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
