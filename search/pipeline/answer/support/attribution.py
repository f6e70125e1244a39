"""Attribution: the words of the sources that support a sentence. A model's own citations are only a first guess."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from search.core.evidence import Citation
from search.inference import cache
from search.inference.runtime import EntailmentModel, Inference
from search.pipeline.answer.support import contrasts
from search.pipeline.answer.support.asides import likeness_to_asides
from search.pipeline.answer.support.claims import Claim
from search.pipeline.answer.support.contrasts import is_negated
from search.pipeline.answer.support.premises import Line, Similarity, Source, Sources, Wording
from search.pipeline.weights import Instance
from search.text.language import is_chinese

SUPPORTED = 0.5  # the chance from which a sentence is cited
_ASIDE = 0.5  # and from which one that is not is taken to claim nothing
_MOST_LOG_ODDS = 6.0
_CLEAR_LEAD = 0.5
_YES_OR_NO = re.compile(r"\W*(?:yes|no|是的?|不是|对|否|可以|不可以|有|没有)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Judges:
    """The models that the check may use. Without them it goes by words."""

    similarity: Similarity | None = None
    entailment: Callable[[], EntailmentModel | None] = lambda: None


class Reading(NamedTuple):
    lines: Sequence[Line]
    support: Instance | None  # None if an exact check has settled it
    is_exact: bool  # the sources have its figures, names and code


class Verdict(NamedTuple):
    citations: tuple[Citation, ...] = ()
    unsupported: bool = False  # with no citations and without this, it claims nothing


class Attributor:
    """Checks sentences against the sources of one prompt, which are numbered from 1."""

    def __init__(self, question: str, sources: Sequence[Source], judges: Judges) -> None:
        self._question, self._judges = question, judges
        self._sources = Sources(sources, judges.similarity)
        self._asked, self._everything = Wording(question), self._sources.wording()

    def check(self, sentence: str, numbers: Sequence[int]) -> Verdict:
        if _YES_OR_NO.fullmatch(sentence):  # the sentences that follow it give the reason
            lines = self._sources.bearing_on(Claim.of(self._question), numbers) if numbers else []
            return Verdict(self._sources.citations(lines[:1]))
        claim = Claim.of(sentence)
        if not claim.terms:
            return Verdict()
        lines, support, is_exact = self.read(claim, numbers)
        if is_exact and lines and (support is None or support.probability >= SUPPORTED):
            return Verdict(self._sources.citations(lines))
        is_contradicted = support and support.features.get("contradicted", 0) > 0
        is_aside = is_exact and not is_contradicted and self.aside(claim).probability >= _ASIDE
        return Verdict(unsupported=not is_aside)

    def read(self, claim: Claim, numbers: Sequence[int]) -> Reading:
        lines = self._sources.bearing_on(claim, numbers)
        is_exact = self._is_exact(claim)
        if not (is_exact and lines) or claim.is_code or self._sources.is_copy(claim, lines):
            return Reading(lines, None, is_exact)
        features, model = self._by_words(claim, lines), self._judges.entailment()
        if not (model and model.reads(claim.text) and model.reads(lines[0].text)):
            return Reading(lines, Instance("support/lexical", features), is_exact)
        premise, rivals = self._sources.premise(lines), dict(contrasts.rivals(claim, lines))
        own, *others = cache.inferences(model, [(premise, text) for text in (claim.text, *rivals.values())])
        features |= {"entailed": _log_odds(own.entailment), "contradicted": _log_odds(own.contradiction)}
        for kind, other in zip(rivals, others, strict=True):
            lead = _margin(other) - _margin(own)
            features |= {f"{kind}_rival_leads": max(0, lead), f"{kind}_rival_trails": min(max(0, -lead), _CLEAR_LEAD)}
            features[f"has_{kind}_rival"] = 1
        return Reading(lines, Instance(_model_for(model), features), is_exact)

    def aside(self, claim: Claim) -> Instance:
        """Whether it is a lead-in, a pleasantry or advice that asserts nothing."""
        features = {
            "bias": 1,
            "likeness": likeness_to_asides(claim.text, self._judges.similarity),
            "specific": bool(claim.numbers or claim.identifiers),
            "coverage": len(claim.terms & self._everything.terms) / len(claim.terms),
            "addresses_reader": claim.addresses_reader,
        }
        return Instance("aside", features)

    def _is_exact(self, claim: Claim) -> bool:
        known = (self._everything, self._asked)
        return (
            all(any(number in text.numbers for text in known) for number in claim.figures)
            and all(any(text.has_identifier(word) for text in known) for word in claim.identifiers)
            and all(any(text.has_name(name) for text in known) for name in self._comparable(claim.names))
        )

    def _comparable(self, names: frozenset[str]) -> list[str]:
        """A name may have been translated, and a tagger's guess at a Chinese one is left to the models."""
        return [name for name in names if name.isascii() and not self._sources.are_chinese]

    def _by_words(self, claim: Claim, lines: Sequence[Line]) -> dict[str, float]:
        best, near = lines[0], Wording(self._sources.premise(lines[:1]))
        own, quoted = Wording(best.text), Wording(self._sources.premise(lines, with_neighbours=False))
        is_translation = is_chinese(claim.text) != is_chinese(best.text)
        coverage = self._sources.coverage(claim.terms, lines)
        of_best = self._sources.coverage(claim.terms, [best])
        names = [] if is_translation else claim.names

        def lacks_name(text: Wording) -> bool:
            return not (all(map(text.has_name, names)) and all(map(text.has_identifier, claim.identifiers)))

        return {
            "bias": 1,
            "coverage": 0.5 if is_translation else coverage,
            "unseen_words": 0 if is_translation else len(claim.terms - self._everything.terms - self._asked.terms) / 5,
            "unseen_name": lacks_name(self._everything) and lacks_name(self._asked),
            "unquoted_number": bool(claim.numbers - quoted.numbers - self._asked.numbers),
            # One line has most of the claim, and yet its name or figure comes from somewhere else.
            "distant_name": of_best * lacks_name(near),
            "swapped_name": of_best * (lacks_name(own) and not all(map(Wording(claim.text).has_name, best.names))),
            "swapped_number": of_best * bool(claim.numbers - best.numbers and best.numbers - claim.numbers),
            "other_polarity": of_best * (is_negated(claim.text) != is_negated(best.text)),
            "added_negation": is_negated(claim.text) and not is_negated(self._sources.premise(lines, False)),
            "other_unit": not is_translation and contrasts.has_other_unit(claim, self._sources.premise(lines)),
        }


def _model_for(model: EntailmentModel) -> str:
    return "support/multilingual" if model.multilingual else "support/english"


def _margin(inference: Inference) -> float:
    return (inference.entailment - inference.contradiction) / _MOST_LOG_ODDS


def _log_odds(log_probability: float) -> float:
    """From -1 to 1."""
    odds = log_probability - math.log(max(-math.expm1(log_probability), 1e-9))
    return max(-1.0, min(1.0, odds / _MOST_LOG_ODDS))
