"""Whether a question means what a pattern does: fill the slots, then compare the two with their slots masked."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from feedback.schemas.patterns import Asked, Pattern, fill
from feedback.store.matching.alignment import ASSIGNMENT_MODEL, Alignment, Assignment, Features, score
from feedback.store.matching.similarity import Similarity
from feedback.store.matching.tokens import question_tokens
from search.inference import cache
from search.inference.encoder import Encoder
from search.inference.runtime import EntailmentModel
from search.pipeline.weights import Instance
from search.text.language import is_chinese

READING_MODEL, RESEMBLANCE_MODEL, ENTAILMENT_MODEL = "template/reading", "template/resemblance", "template/entailment"
FITS = 0.5
_READINGS = 4  # assignments that are compared with the pattern as sentences
_LEAST_LOG = -7.0
_STAND_INS = ("X", "Y", "Z", "U", "V", "W")


@dataclass(frozen=True)
class Reading:
    """A question as an instance of a pattern."""

    pattern: str
    slots: dict[str, str]
    features: Features


class Matcher:
    """For one question. Its methods raise Unavailable."""

    def __init__(self, question: str, encoder: Encoder, entailment: Callable[[], EntailmentModel | None]) -> None:
        self.question, self._entailment = question, entailment
        self.tokens = question_tokens(question)
        self.similarity = Similarity(encoder, is_chinese(question))

    def alignment(self, pattern: str) -> Alignment:
        return Alignment(self.question, self.tokens, pattern, self.similarity)

    def readings(self, pattern: str) -> list[Reading]:
        alignment = self.alignment(pattern)
        found = [self._reading(alignment, *each) for each in alignment.assignments()[:_READINGS]]
        return sorted(found, key=lambda reading: -score(READING_MODEL, reading.features))

    def _reading(self, alignment, assignment, features) -> Reading:
        slots, pattern = alignment.slots(assignment), alignment.pattern
        stand_ins = dict(zip(slots, _STAND_INS, strict=False))
        masked = self.question
        for name, span in sorted(zip(slots, assignment), key=lambda e: e[1], reverse=True):
            a, b = alignment._characters(span)
            masked = masked[:a] + stand_ins[name] + masked[b:]
        self.masked = masked
        return Reading(pattern, slots, dict(features) | {
            "masked": self.similarity.of_texts(masked, fill(pattern, stand_ins)),
            "filled": self.similarity.of_texts(self.question, fill(pattern, slots)),
        })
