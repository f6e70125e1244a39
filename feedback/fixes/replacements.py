"""Which of its sources' figures a written answer replaces. It is a guess, since the answer may only add a case."""

from dataclasses import dataclass

from search.text.quantities import Quantity, quantities
from search.text.sentences import sentences
from search.text.terms import content_terms, dice
from search.text.values import expected_answer_type

_SAME_FACT = 0.4  # the share of their other terms from which two lines with one figure are taken to say the same


@dataclass(frozen=True)
class Replacement:
    old: Quantity
    line: str  # of the source
    sentence: str  # of the written answer, with the new figure

    def is_about(self, line: str) -> bool:
        """Whether a line from elsewhere, which also has the old figure, states the same fact."""
        figure_terms = _terms(self.old.text)
        return dice(_terms(self.line) - figure_terms, _terms(line) - figure_terms) >= _SAME_FACT


def replacements(question: str, answer: str, source_text: str) -> list[Replacement]:
    """Each new figure is set against the most similar line that has one in its unit, or else that has any."""
    lines = {line: figures for line in sentences(source_text) if (figures := quantities(line))}
    known = {figure for figures in lines.values() for figure in figures}
    written = [(sentence, figure) for sentence in sentences(answer) for figure in quantities(sentence)]
    repeated = known.intersection(figure for _sentence, figure in written)
    asks_for_number = expected_answer_type(question) == "number"
    found = []
    for sentence, new in written:
        if not lines or any(new.numbers == old.numbers and new.unit in (old.unit, "") for old in known):
            continue
        terms = _terms(f"{question}\n{sentence}")
        in_its_unit = [line for line in lines if new.unit and any(old.unit == new.unit for old in lines[line])]
        nearest = max(in_its_unit or lines, key=lambda line: dice(terms, _terms(line)))
        if in_its_unit:
            replaced = [old for old in lines[nearest] if old.unit == new.unit]
        elif repeated.intersection(lines[nearest]):  # it confirms the line, and the new figure is of something else
            replaced = []
        elif new.unit:  # as with months for weeks
            replaced = [old for old in lines[nearest] if old.dimension == new.dimension]
        else:  # as in “It went up to 30.”
            replaced = lines[nearest] if asks_for_number else []
        found += [Replacement(old, nearest, sentence) for old in replaced]
    return found


def _terms(text: str) -> set[str]:
    return set(content_terms(text))
