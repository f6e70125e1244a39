"""The pieces of a passage that an extractive answer can be made of."""

import re
from dataclasses import dataclass

from search.core.answer import Sentence
from search.core.blocks import Kind
from search.core.evidence import Citation
from search.core.passage import Passage
from search.text.language import width

BETWEEN_PASSAGES = 2  # characters of white space
_WRAPPED = re.compile(r"\s+")
_ANAPHORA = re.compile(
    r"(?:He|She|It|They|His|Her|Its|Their|This|These|Those|That|Such|However|But|Thus|Therefore|Also|Instead"
    r"|(?:All|Most|Many|Some|Both) (?:of )?(?:this|these|them))\b"
    r"|[他她它其这這该該此]|因此|所以|但|而|然而"
)
_FULL_STOP = re.compile(r"[.!?。！？][\"'”’」』）)\]\d\[]*$")
_LONGEST_TERM = 40  # width


@dataclass(frozen=True)
class Quote:
    passage: Passage
    start: int
    end: int
    kind: Kind

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def width(self) -> int:
        return width(self.text)

    @property
    def place(self) -> tuple[int, int]:
        return self.passage.document, self.passage.start + self.start

    @property
    def opens_paragraph(self) -> bool:
        """Whether it is the first of a paragraph."""
        return self.passage.text[: self.start].endswith("\n") or self.passage.start + self.start == 0

    @property
    def is_anaphoric(self) -> bool:
        """Whether it needs the sentence before it to be understood."""
        return bool(_ANAPHORA.match(self.text))

    @property
    def is_lead_in(self) -> bool:
        """Whether it only opens what comes next, as a question or the start of a list does."""
        return self.text.endswith(("?", "？", ":", "："))

    @property
    def is_step(self) -> bool:
        """Whether it opens an item of a numbered list, which is seldom of use without the others."""
        return self.kind == "item" and self.text[0].isdigit()

    @property
    def follows_term(self) -> bool:
        """Whether its paragraph stands under a short label, as the entries of a glossary do."""
        opening = self.passage.text.rfind("\n\n", 0, self.start)
        above = next((part for part in self.passage.parts if part.end == opening), None)
        if not (above and above.kind == self.kind == "text"):
            return False
        term = Quote(self.passage, above.start, above.end, above.kind)
        is_paragraph = not term.start or term.opens_paragraph
        return is_paragraph and term.width <= _LONGEST_TERM and not term.is_sentence

    def is_in(self, answer: str) -> bool:
        return " ".join(self.text.split()) in answer

    @property
    def whole(self) -> bool:
        """False for a caption, a label, or a piece of a sentence that was too long for one passage."""
        return self.kind != "heading" and (self.kind != "text" or self.is_sentence)

    @property
    def is_sentence(self) -> bool:
        return bool(_FULL_STOP.search(self.text[-12:]))


def quotes_in(passage: Passage) -> list[Quote]:
    quotes = (Quote(passage, part.start, part.end, part.kind) for part in passage.parts)
    return [quote for quote in quotes if any(map(str.isalnum, quote.text))]


def gap_between(quote: Quote, following: Quote) -> str:
    """The white space between two quotes of one section, as the document has it."""
    if quote.passage.id == following.passage.id:
        between = quote.passage.text[quote.end : following.start]
        return "\n\n" if "\n\n" in between else "\n" if "\n" in between else " " if between else ""
    distance = following.place[1] - quote.place[1] - len(quote.text)
    if distance >= BETWEEN_PASSAGES:
        return "\n\n"
    return "\n" if following.kind != "text" else " " * distance


def as_sentence(quote: Quote, gap: str) -> Sentence:
    text = quote.text if quote.kind == "code" else _WRAPPED.sub(" ", quote.text)
    return Sentence(text, "source", (Citation(quote.passage.id, quote.text),), gap, kind=quote.kind)
