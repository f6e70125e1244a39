"""Paraphrase detection for patterns: fill the slots, then compare the question with the pattern.

A cascade of logistic models, each dearer than the last: a screen, word vectors, sentence vectors and entailment.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple, TypeVar

from feedback.schemas.patterns import SLOT, fill
from feedback.store.matching.alignment import Alignment, Assignment, Examples, Features
from feedback.store.matching.assignment_features import form_features
from feedback.store.matching.screening import screen
from feedback.store.matching.similarity import Similarity
from feedback.store.matching.slot_filling import ASSIGNMENT_MODEL, likeliest_assignments, score
from feedback.store.matching.tokens import question_tokens
from search.core.vectors import Floats
from search.inference import cache
from search.inference.encoder import Encoder
from search.inference.runtime import EntailmentModel
from search.pipeline.weights import WEIGHTS, Instance
from search.text.language import is_chinese

WORDS_MODEL, RESEMBLANCE_MODEL, ENTAILMENT_MODEL = "template/words", "template/resemblance", "template/entailment"
SLOTS_MODEL = "template/slots"  # chooses among readings that the alignment cannot tell apart
FITS = 0.25  # the chance from which a question means what a pattern does. Its preview then has to help
WORTH_ALIGNING, WORTH_COMPARING, WORTH_READING = 0.012, 0.03, 0.08  # the chances that earn each model after the first
_ALIGNED, _WORDINGS = 7, 2  # patterns whose slots are filled for one question, and those of one template, at most
_OUTCLASSED = 2.0  # log-odds below the best match. A question has one meaning
_READ = 3  # patterns that the entailment model reads for one question, at most
_RIVALS, _CLOSE = 2, 2.5  # other readings of a pattern, and how far below the best they may score
_LEAST_LOG = -7.0
_OF_SLOTS = ("masked", "filled", "gist", "entails", "entailed", "log_entails", "log_entailed")
_RANGES = {"entails": (0, 1), "entailed": (0, 1), "log_entails": (_LEAST_LOG, 0), "log_entailed": (_LEAST_LOG, 0)}
_STAND_INS = "XYZUVW"
_T = TypeVar("_T")


class Candidate(NamedTuple):
    pattern: str
    template: int
    nearness: float  # the cosine of the pattern's vector and the question's


@dataclass(frozen=True)
class Reading:
    """A question as an instance of a pattern."""

    alignment: Alignment
    assignment: Assignment
    judged: Instance
    score: float  # of its assignment
    rivals: tuple["Reading", ...] = ()  # with other slots, which are nearly as likely

    @property
    def pattern(self) -> str:
        return self.alignment.pattern

    @property
    def slots(self) -> dict[str, str]:
        return self.alignment.slots(self.assignment)

    @property
    def masked(self) -> str:
        """The question, with slots in place of their words."""
        return self.alignment.masked(self.assignment)

    @property
    def chance(self) -> float:
        return self.judged.probability

    def outclasses(self, other: "Reading") -> bool:
        """A general pattern, which puts more of the question in its slots, does not rule out a specific one."""
        ours, theirs = (sum(end - first for first, end in each.assignment) for each in (self, other))
        return ours <= theirs and self.judged.log_odds > other.judged.log_odds + _OUTCLASSED


class Matcher:
    """For one question. Its methods raise Unavailable."""

    def __init__(self, question: str, encoder: Encoder, entailment: Callable[[], EntailmentModel | None]) -> None:
        self.question, self._entailment = question.replace("{", "(").replace("}", ")"), entailment
        self._tokens = question_tokens(self.question)
        self._similarity = Similarity(encoder, is_chinese(question))

    def vector(self) -> Floats:
        """To look patterns up by. The question's search has usually left it in the cache."""
        return self._similarity.text_vectors([self.question])[0]

    def screened(self, pattern: str, nearness: float) -> Instance:
        return screen(self._tokens, pattern, nearness)

    def shortlist(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Those that are worth aligning, the likeliest first."""
        chances = {each: self.screened(each.pattern, each.nearness).probability for each in candidates}
        ranked = sorted((each for each in chances if chances[each] >= WORTH_ALIGNING), key=lambda each: -chances[each])
        return _of_each_template(ranked, _WORDINGS, lambda each: each.template)[:_ALIGNED]

    def matches(self, candidates: Mapping[Candidate, Examples]) -> list[Reading]:
        """Of those that mean what the question does, the likeliest first."""
        templates = {each.pattern: each.template for each in candidates}
        read = (self.read(each.pattern, examples) for each, examples in candidates.items())
        found = _likeliest([reading for reading in read if reading], WORTH_COMPARING)
        found = _likeliest([self.compared(reading) for reading in found], WORTH_READING)
        found = _of_each_template(found, 1, lambda reading: templates[reading.pattern])
        found = _likeliest(list(map(self._read_closely, found[:_READ])), FITS)
        return [reading for reading in found if not any(other.outclasses(reading) for other in found)]

    def alignment(self, pattern: str, examples: Examples = ()) -> Alignment:
        return Alignment(self.question, self._tokens, pattern, examples, self._similarity)

    def read(self, pattern: str, examples: Examples = ()) -> Reading | None:
        """With the likeliest slots, however badly it fits. None if the question has too few words for them."""
        alignment = self.alignment(pattern, examples)
        if not (found := [self._reading(alignment, *each) for each in likeliest_assignments(alignment)[: 1 + _RIVALS]]):
            return None
        return replace(found[0], rivals=tuple(other for other in found[1:] if other.score > found[0].score - _CLOSE))

    def compared(self, reading: Reading) -> Reading:
        similarity = self._similarity.of_texts
        features = {
            "masked": similarity(_with_stand_ins(reading.masked), _with_stand_ins(reading.pattern)),
            "filled": similarity(self.question, fill(reading.pattern, reading.slots)),
            "gist": similarity(*reading.alignment.gist(reading.assignment)),
        }
        return self._judged(reading, RESEMBLANCE_MODEL, features)

    def inferred(self, reading: Reading) -> Reading:
        """Whether the question and the filled pattern entail each other. Unchanged without the model."""
        if not ((model := self._entailment()) and model.reads(self.question)):
            return reading
        filled = fill(reading.pattern, reading.slots)
        forward, backward = cache.inferences(model, [(self.question, filled), (filled, self.question)])
        features = {
            "entails": math.exp(forward.entailment),
            "entailed": math.exp(backward.entailment),
            "log_entails": max(forward.entailment, _LEAST_LOG),
            "log_entailed": max(backward.entailment, _LEAST_LOG),
            "contradicts": math.exp(max(forward.contradiction, backward.contradiction)),
        }
        return self._judged(reading, ENTAILMENT_MODEL, features)

    def with_rivals(self, inferred: Reading) -> list[Reading]:
        return [inferred, *(self.inferred(self.compared(rival)) for rival in inferred.rivals)]

    def slot_features(self, inferred: Reading) -> Features:
        examples, similarity = inferred.alignment.examples, self._similarity.of_texts
        usual = [
            max((similarity(words, each) for each in examples[name]), default=0)
            for name, words in inferred.slots.items()
        ]
        own = {"assignment": inferred.score, "like_examples": fmean(usual or [0])}
        return {name: inferred.judged.features[name] for name in _OF_SLOTS} | own

    def _read_closely(self, compared: Reading) -> Reading:
        reading = self.inferred(compared)
        if reading.judged.model != ENTAILMENT_MODEL or reading.chance < WORTH_READING:
            return reading
        best = reading
        for rival in map(self.compared, reading.rivals):
            if self._slot_score(self._judged(rival, ENTAILMENT_MODEL, _best_inference())) > self._slot_score(best):
                best = max(best, self.inferred(rival), key=self._slot_score)
        return replace(best, judged=max(reading.judged, best.judged, key=lambda judged: judged.log_odds))

    def _slot_score(self, inferred: Reading) -> float:
        return score(SLOTS_MODEL, self.slot_features(inferred))

    def _reading(self, alignment: Alignment, assignment: Assignment, features: Features) -> Reading:
        own = score(ASSIGNMENT_MODEL, features)
        inside = [token for first, end in assignment for token in self._tokens[first:end]]
        known = {name: features[name] for name in ("coverage", "least_coverage", "unmatched", "most_unmatched")} | {
            "bias": 1,
            "chinese": is_chinese(self.question),
            "names_left": features["names_left"],
            "alignment": max(own, -10),
            "spans": max(features["spans"], -10),
            "slot_share": len(inside) / max(1, sum(token.kind != "break" for token in self._tokens)),
            "frame_content": min(
                3,
                sum(token.kind == "content" for token in self._tokens)
                - sum(token.kind == "content" for token in inside),
            ),
            "slot_topic_words": sum(token.sense in ("aspect", "act") for token in inside),
            "no_frame": sum(token.has_meaning for token in inside) == sum(token.has_meaning for token in self._tokens),
            "slot_grammar": sum(not token.has_meaning and token.kind != "determiner" for token in inside),
        }
        judged = Instance(WORDS_MODEL, known | form_features(alignment, assignment))
        return Reading(alignment, assignment, judged, own)

    def _judged(self, reading: Reading, model: str, features: Features) -> Reading:
        """Chinese is read by other models, so their scores have weights of their own too."""
        own = {f"chinese/{name}": value for name, value in features.items() if is_chinese(self.question)}
        return replace(reading, judged=Instance(model, {**reading.judged.features, **features, **own}))


def pattern_vectors(patterns: Sequence[str], encoder: Encoder) -> list[Floats]:
    """As `Matcher.vector` is compared with them. Raises Unavailable."""
    texts = [" ".join(SLOT.sub(" ", pattern).lower().split()) for pattern in patterns]
    cache.prefetch(encoder, texts)
    similarities = {chinese: Similarity(encoder, chinese) for chinese in (False, True)}
    return [similarities[is_chinese(text)].text_vectors([text])[0] for text in texts]


def _best_inference() -> Features:
    """What would favour a reading's slots most. A rival that loses even so is not worth the entailment model's time."""
    weights = WEIGHTS[SLOTS_MODEL]
    return {name: high if weights.get(name, 0) > 0 else low for name, (low, high) in _RANGES.items()}


def _with_stand_ins(pattern: str) -> str:
    return fill(pattern, dict(zip(sorted(SLOT.findall(pattern)), _STAND_INS, strict=False)))


def _likeliest(readings: Sequence[Reading], least: float) -> list[Reading]:
    return sorted((reading for reading in readings if reading.chance >= least), key=lambda reading: -reading.chance)


def _of_each_template(ranked: Iterable[_T], most: int, template_of: Callable[[_T], int]) -> list[_T]:
    """So that one with many wordings does not crowd out the others."""
    kept, counts = [], Counter[int]()
    for each in ranked:
        counts[template_of(each)] += 1
        if counts[template_of(each)] <= most:
            kept.append(each)
    return kept
