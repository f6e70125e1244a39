"""Attribution: the words of the sources that support a sentence. A model's own citations are only a first guess."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from search.core.evidence import Citation
from search.inference.runtime import EntailmentModel
from search.pipeline.answer.support import faults
from search.pipeline.answer.support.asides import likeness_to_asides
from search.pipeline.answer.support.claims import Claim
from search.pipeline.answer.support.comparison import compare
from search.pipeline.answer.support.premises import Line, Similarity, Source, Sources
from search.pipeline.answer.support.rounding import unrounded
from search.pipeline.answer.support.wording import Wording
from search.pipeline.weights import Instance
from search.text.language import is_chinese

# The chance of each fault from which a sentence is not cited. A mark that is often wrong would soon be ignored.
_USUALLY_FAULTY = 0.6
_FAULTY = {"invented/english": 0.72, "name/chinese": 0.4, "negation/chinese": 0.4, "unrelated/lexical": 0.1}
# The chances of claiming nothing, from which a sentence gets no mark, and no citation.
_ASIDE, _SURELY_ASIDE = 0.25, 0.7
_YES_OR_NO = re.compile(r"\W*(?:yes|no|是的?|不是|对|否|可以|不可以|有|没有)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Judges:
    """The models that the check may use. Without them it goes by words."""

    similarity: Similarity | None = None
    entailment: Callable[[], EntailmentModel | None] = lambda: None


class Reading(NamedTuple):
    lines: Sequence[Line]
    faults: Mapping[str, Instance]  # that it may have. There are none if an exact check has settled it
    is_exact: bool  # the sources have its figures, names and code


class Verdict(NamedTuple):
    citations: tuple[Citation, ...] = ()
    unsupported: bool = False  # with no citations and without this, it claims nothing


class Attributor:
    """Checks sentences against the sources of one prompt, which are numbered from 1."""

    def __init__(self, question: str, sources: Sequence[Source], judges: Judges) -> None:
        self._question, self._judges = question, judges
        self._sources = Sources(sources, judges.similarity)
        self._asked, self._everything = Wording(question), self._sources.wording

    def check(self, sentence: str, numbers: Sequence[int]) -> Verdict:
        claim = self.claim(sentence)
        if not claim.terms or _YES_OR_NO.fullmatch(sentence):  # the sentences that follow it give the reason
            return Verdict()
        compared = compare(claim, self._question, self._sources)
        if compared is not None and self._has_names_of(claim, ()):
            if compared.holds:
                return Verdict(self._sources.quotes(compared.lines))
            return Verdict(unsupported=bool(compared.lines))  # or it is an inference that nothing here can judge
        lines, possible, is_exact = self.read(claim, numbers)
        found = {name for name, one in possible.items() if one.probability >= _FAULTY.get(one.model, _USUALLY_FAULTY)}
        aside = self.aside(claim).probability if is_exact and not claim.figures and (possible or not lines) else 0
        if is_exact and lines and not found and aside < _SURELY_ASIDE:
            return Verdict(self._sources.citations(claim, lines))
        return Verdict(unsupported=aside < (_SURELY_ASIDE if "negation" in found else _ASIDE))

    def claim(self, sentence: str) -> Claim:
        return Claim.of(unrounded(sentence, self._everything.numbers, self._everything.roundable))

    def read(self, claim: Claim, numbers: Sequence[int]) -> Reading:
        lines = self._sources.bearing_on(claim, numbers)
        is_exact = self.has_values_of(claim) and self._has_names_of(claim, lines)
        if not (is_exact and lines) or claim.is_code or self._sources.is_copy(claim, lines):
            return Reading(lines, {}, is_exact)
        features, kind = faults.by_words(claim, lines, self._sources, self._asked), "lexical"
        if (model := self._judges.entailment()) and model.reads(claim.text) and model.reads(lines[0].text):
            features = faults.by_meaning(features, claim, lines, self._sources, model)
            kind = "chinese" if is_chinese(claim.text) else "english"
        return Reading(lines, {fault: Instance(f"{fault}/{kind}", own) for fault, own in features.items()}, is_exact)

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

    def has_values_of(self, claim: Claim) -> bool:
        """Whether the sources or the question have its figures, identifiers and code."""
        known = (self._everything, self._asked)
        if claim.is_code:
            return self._everything.has_code(claim.text)
        return (
            all(any(number in text.numbers for text in known) for number in claim.figures)
            and all(any(text.has_identifier(word) for text in known) for word in claim.identifiers)
            and self._everything.has_signs_of(claim.text)
        )

    def _has_names_of(self, claim: Claim, lines: Sequence[Line]) -> bool:
        """A name may have been translated. A tagger's guess at a short Chinese one is left to the models."""
        if lines and is_chinese(lines[0].text) != is_chinese(claim.text):
            return True
        names = (name for name in claim.names if len(name) > 2)
        return all(self._everything.has_name(name) or self._asked.has_name(name) for name in names)
