"""The sibling headings that are the members of what a question asks to enumerate."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from search.core.corpus import Corpus, Layout
from search.core.evidence import Evidence
from search.core.layout import Part
from search.core.question import Question
from search.pipeline.answer.lists.listing import MOST_SHOWN, Listing, entries
from search.pipeline.answer.lists.wording import Wording, keys, word_count
from search.text.language import is_unspaced
from search.text.stopwords import ENGLISH

_MOST_CHARS = 500_000
_FEWEST = 3
_LONGEST_NAME = 4  # words
_MOST_UNKNOWN = 2  # words of the question that no heading accounts for
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_NUMBERING = re.compile(r"\A[\d.、\s]+|[\d.\s]+\Z")
_KINDS = "kind type sort style class scheme option variant built different 类型 种类 方式 内置".split()


@dataclass
class _Section:
    part: Part | None  # of its heading; the whole document has none
    path: tuple[str, ...]  # the title and the headings down to its own
    children: list["_Section"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return _NUMBERING.sub("", self.path[-1])


def list_headings(corpus: Corpus, question: Question, wording: Wording, evidence: Sequence[Evidence]) -> Listing | None:
    """The list is the answer if it accounts for each of the question's words, and otherwise follows the answer."""
    best = evidence[0].passage
    subject = wording.content - wording.found_in(_KINDS)
    if not (wording.enumerates and subject and (layout := corpus.layout(best.document, _MOST_CHARS))):
        return None
    candidates = []
    for section in _sections(layout, best.title):
        if len(section.children) < _FEWEST or len(section.children) > MOST_SHOWN:
            continue
        shared = _shared_noun(wording, section) & subject
        above = wording.found_in(section.path) & subject
        unknown = wording.weight(subject - shared - above)
        if shared or _is_named(wording, section, subject):
            candidates.append((unknown, False, section))
        elif above and not unknown and all(map(_is_identifier, section.children)):
            candidates.append((unknown, True, section))
    if not candidates:
        return None
    unknown, is_guess, section = min(candidates, key=lambda candidate: candidate[:2])
    members = [(layout, child.part) for child in section.children if child.part]
    if unknown > _MOST_UNKNOWN or len(shown := entries(corpus, question, members)) < 2:
        return None
    return Listing(shown, supplements=True) if unknown or is_guess else Listing(shown, "high")


def _sections(layout: Layout, title: str) -> Iterator[_Section]:
    """In the document's order, once each has all its children."""
    open_sections = [_Section(None, (title,))]
    sections = open_sections[:]
    for part in layout.parts:
        if part.kind == "heading":
            while (above := open_sections[-1].part) and above.level >= part.level:
                open_sections.pop()
            parent = open_sections[-1]
            section = _Section(part, (*parent.path, layout.text[part.start : part.end]))
            parent.children.append(section)
            open_sections.append(section)
            sections.append(section)
    yield from sections


def _words(section: _Section) -> tuple[str, ...]:
    return keys(_WORD_BREAK.sub(" ", section.name))


def _head_noun(section: _Section) -> str:
    """Its last word, or its last two Chinese characters."""
    words = _WORD_BREAK.sub(" ", section.name).replace("-", " ").split() or [""]
    return words[-1][-2:] if is_unspaced(words[-1][-1:]) else words[-1]


def _is_name(section: _Section) -> bool:
    """Whether it names a thing, and not a task or a question as "Setting the style" does."""
    first, *others = section.name.lower().split() or [""]
    is_clause = (first.endswith("ing") and others) or not ENGLISH.isdisjoint((first, *others))
    return not is_clause and 0 < word_count(keys(section.name)) <= _LONGEST_NAME and section.name[-1] not in "?？"


def _is_identifier(section: _Section) -> bool:
    return section.name.isidentifier() and len(_words(section)) > 1 and section.name.isascii()


def _shared_noun(wording: Wording, section: _Section) -> set[int]:
    """The question's word that most of its children end in, as "PageNumberPagination" and "CursorPagination" do."""
    nouns = [keys(_head_noun(child)) for child in section.children if _is_name(child)]
    noun = max(nouns, key=nouns.count, default=())
    if nouns.count(noun) < _FEWEST or 3 * nouns.count(noun) < 2 * len(section.children):
        return set()
    return wording.found_in(["".join(noun)] if is_unspaced("".join(noun)) else []) or {
        at for at, key in enumerate(wording.keys) if (key,) == noun
    }


def _is_named(wording: Wording, section: _Section, subject: set[int]) -> bool:
    """Whether the question asks for it by its heading, which is a plural, and its children are all names."""
    is_plural = section.name.endswith(("s", "类型", "种类", "方式", "列表")) and not section.name.endswith("ss")
    is_asked = set(_words(section)) <= set(wording.keys) and bool(wording.found_in([section.name]) & subject)
    return is_plural and is_asked and section.path[-1] != section.path[0] and all(map(_is_name, section.children))
