"""Fit the weights of template matching, and write them to search/pipeline/weights.json.

python -m benchmarks.template_weights FOLDER...

The rewordings are those of data/rewordings-train.json. The folders' training questions are taken to fit none of its
patterns. Where a folder has plans, a question also fits the pattern that is proposed for it, and no other's.
It first prints what the fit gives in cross-validation, for templates that it has not seen.
"""

import argparse
import json
import os
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
django.setup()

from benchmarks.defaults.fitting import Choice, fit, outcome  # noqa: E402
from benchmarks.market import plans_of  # noqa: E402
from benchmarks.rewording_cases import TRAINING, Case, Rewording, bare, questions_of, read_cases  # noqa: E402
from feedback.schemas.patterns import Asked, Pattern  # noqa: E402
from feedback.store.matching import matcher as matching  # noqa: E402
from feedback.store.matching.alignment import ASSIGNMENT_MODEL, SPAN_MODEL  # noqa: E402
from feedback.store.matching.matcher import Matcher, Reading  # noqa: E402
from feedback.store.slots import extract_slots  # noqa: E402
from search.evaluation import beir  # noqa: E402
from search.index import choice  # noqa: E402
from search.inference import store  # noqa: E402
from search.pipeline import weights  # noqa: E402
from search.pipeline.weights import WEIGHTS  # noqa: E402
from search.text.language import is_chinese  # noqa: E402

_FOLDS, _STRAYS, _NEAREST = 4, 120, 3  # questions of each folder, and patterns for each of those
_OWN = 0.2  # the weight of a question with its own pattern
_LOOK_ALIKE = 0.5  # the weight of one. The file has far more of them than people ask


@cache
def matcher_for(question: str) -> Matcher:
    pair = choice.MULTILINGUAL if is_chinese(question) else choice.ENGLISH
    return Matcher(question, store.encoder(pair.encoder), partial(store.entailment, choice.entailment_for(pair[1])))


def nearest(question: str, cases: Sequence[Case]) -> list[Case]:
    cases = [case for case in cases if is_chinese(case.pattern) == is_chinese(question)]
    patterns = [case.pattern for case in cases]
    encoder = store.encoder((choice.MULTILINGUAL if is_chinese(question) else choice.ENGLISH).encoder)
    vectors = dict(zip(patterns, matching.pattern_vectors(patterns, encoder), strict=True))
    vector = matcher_for(question).vector()
    return sorted(cases, key=lambda case: -float(vectors[case.pattern] @ vector))[:_NEAREST]


def fit_slots(cases: Sequence[Case]) -> None:
    aligned = [
        (matcher_for(one.question).alignment(case.pattern, [case.example.slots]), one)
        for case in cases
        for one in case.rewordings
    ]
    choices = []
    for alignment, rewording in aligned:
        spans = alignment.spans()
        for slot, name in enumerate(alignment.slot_names):
            right = [bare(alignment.words(span)) == bare(rewording.slots[name]) for span in spans]
            choices.append(Choice([alignment.span_features(span, slot) for span in spans], right, 1))
    WEIGHTS[SPAN_MODEL], WEIGHTS[ASSIGNMENT_MODEL] = fit(choices, 0.003), {}
    choices = []
    for alignment, rewording in aligned:
        found = alignment.assignments()
        right = [rewording.is_filled_by(alignment.slots(assignment)) for assignment, _ in found]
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


def labelled(
    cases: Sequence[Case], strays: Sequence[str], drafts: Sequence[Case]
) -> Iterator[tuple[str, Case, bool, float]]:
    """Questions and patterns, with whether they match and their weight."""
    for case in cases:
        yield from ((one.question, case, True, 1) for one in case.rewordings)
        yield from ((question, case, False, _LOOK_ALIKE) for question in case.others)
        for one in case.rewordings[::2]:
            rivals = [other for other in nearest(one.question, cases) if other is not case]
            yield from ((one.question, other, False, _LOOK_ALIKE) for other in rivals[:2])
    yield from ((case.example.question, case, True, _OWN) for case in drafts)
    for question, among in [*((one, cases) for one in strays), *((case.example.question, drafts) for case in drafts)]:
        unfit = (case for case in nearest(question, among) if not Pattern.parse(case.pattern).filled(Asked(question)))
        yield from ((question, case, False, 1) for case in unfit)


def fit_cascade(cases: Sequence[Case], strays: Sequence[str], drafts: Sequence[Case]) -> None:
    rows: list[tuple[Matcher, Reading, bool, float]] = []
    for question, case, fits, weight in labelled(cases, strays, drafts):
        if reading := matcher_for(question).read(case.pattern, [case.example.slots]):
            rows.append((matcher_for(question), reading, fits, weight))
    for model, step, least in (
        (matching.WORDS_MODEL, None, 0.0),
        (matching.RESEMBLANCE_MODEL, Matcher.compared, matching.WORTH_COMPARING),
        (matching.ENTAILMENT_MODEL, Matcher.inferred, matching.WORTH_READING),
    ):
        if step:
            rows = [(by, step(by, one), fits, weight) for by, one, fits, weight in rows if one.chance >= least]
        WEIGHTS[model] = fit([outcome(one.judged.features, fits, weight) for _, one, fits, weight in rows], 0.001)
    choices = []
    for case in cases:
        for one in case.rewordings:
            by = matcher_for(one.question)
            if (first := by.read(case.pattern, [case.example.slots])) and first.rivals:
                found = by.with_rivals(by.inferred(by.compared(first)))
                right = [one.is_filled_by(each.slots) for each in found]
                choices.append(Choice([each.slot_features for each in found], right, 1))
    WEIGHTS[matching.SLOTS_MODEL] = fit(choices, 0.003)


def cross_validate(cases: Sequence[Case], strays: Sequence[str], drafts: Sequence[Case]) -> None:
    counts: Counter[str] = Counter()
    for fold in range(_FOLDS):
        known = [case for at, case in enumerate(cases) if at % _FOLDS != fold]
        fit_slots(known)
        fit_cascade(known, strays, drafts)
        for case in cases[fold::_FOLDS]:
            own = {case.pattern: [case.example.slots]}
            for one in case.rewordings:
                found = matcher_for(one.question).matches(own)
                counts[f"{case.language} rewordings"] += 1
                counts[f"{case.language} matched"] += bool(found)
                counts[f"{case.language} matched with the right slots"] += any(one.is_filled_by(r.slots) for r in found)
            counts["look-alikes"] += len(case.others)
            counts["look-alikes matched"] += sum(bool(matcher_for(q).matches(own)) for q in case.others)
    print(*(f"{name}: {count}" for name, count in sorted(counts.items())), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    cases, strays, drafts = read_cases(TRAINING), [], []
    for folder in parser.parse_args().folders:
        questions = questions_of(folder, "train")
        drafts += drafted(folder)
        strays += random.Random(0).sample(questions, min(_STRAYS, len(questions)))
    cross_validate(cases, strays, drafts)
    fit_slots(cases)
    fit_cascade(cases, strays, drafts)
    weights.PATH.write_text(json.dumps(WEIGHTS, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
