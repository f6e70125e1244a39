"""The sibling headings that are the members of what a question asks to enumerate."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from search.core.corpus import Corpus, Layout
from search.core.evidence import Evidence
from search.core.layout import Part
from search.core.passage import Passage
from search.core.question import Question
from search.pipeline.answer.lists.listing import MOST_SHOWN, Listing, entries
from search.pipeline.answer.lists.wording import Wording, keys, word_count
from search.text.language import is_unspaced
from search.text.stopwords import ENGLISH
from search.text.terms import query_terms

_MOST_CHARS = 500_000
_MOST_DOCUMENTS = 5
_SEARCHED = 20  # passages
_FEWEST = 3
_MOST = 2 / 3  # of a section's children
_OPENING_CHARS = 400
_LONGEST_NAME = 4  # words
_MOST_UNKNOWN = 2
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_NUMBERING = re.compile(r"\A[\d.、\s]+|[\d.\s]+\Z")
_KINDS = "kind type sort style class scheme option variant 类型 种类 方式".split()
_PROVIDED = "built different come included provided supported offered 内置 自带 提供 支持".split()


@dataclass
class _Section:
    part: Part | None  # of its heading; the whole document has none
    path: tuple[str, ...]  # the title and the headings down to its own
    opening: str = ""  # the start of its text
    children: list["_Section"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return _NUMBERING.sub("", self.path[-1])


class _Group(NamedTuple):
    members: list[_Section]
    unknown: float  # how many of the question's words no heading accounts for
    is_guess: bool = False  # they are names of one form, but nothing says of what


def list_headings(corpus: Corpus, question: Question, wording: Wording, evidence: Sequence[Evidence]) -> Listing | None:
    """The list is the answer if it accounts for each of the question's words, and otherwise follows the answer."""
    subject = wording.content - wording.found_in((*_KINDS, *_PROVIDED))
    if not (wording.enumerates and subject):
        return None
    found = _groups(corpus, _documents(corpus, question, wording, subject, evidence), wording, subject)
    if not (best := min(found, key=lambda pair: (pair[1].unknown, pair[1].is_guess), default=None)):
        return None
    layout, group = best
    shown = entries(corpus, question, ((layout, member.part) for member in group.members if member.part))
    if len(shown) < 2:
        return None
    return Listing(shown, supplements=True) if group.unknown or group.is_guess else Listing(shown, "high")


def _documents(
    corpus: Corpus, question: Question, wording: Wording, subject: set[int], evidence: Sequence[Evidence]
) -> list[Passage]:
    """A passage of each document to look in. No one passage holds a list of headings, so it may not rank first."""
    passages = [evidence[0].passage]
    if wording.wants_members:
        weights = corpus.idf(query_terms(" ".join(wording.phrases(subject))))
        passages += (item.passage for item in evidence)
        passages += corpus.passages(list(corpus.keyword(weights, question.filters, _SEARCHED)))
    return list({passage.document: passage for passage in passages}.values())[:_MOST_DOCUMENTS]


def _groups(
    corpus: Corpus, documents: Sequence[Passage], wording: Wording, subject: set[int]
) -> Iterator[tuple[Layout, _Group]]:
    """Beyond the best document, only those that account for the whole question.

    A count needs that too, or "how many days of leave" would count the kinds of leave.
    """
    layouts = corpus.layouts((passage.document for passage in documents), _MOST_CHARS)
    for at, passage in enumerate(documents):
        if layout := layouts.get(passage.document):
            groups = filter(None, (_group(wording, section, subject) for section in _sections(layout, passage.title)))
            most_unknown = 0 if at or wording.counts else _MOST_UNKNOWN
            yield from ((layout, group) for group in groups if group.unknown <= most_unknown)


def _group(wording: Wording, section: _Section, subject: set[int]) -> _Group | None:
    children = section.children
    if not _FEWEST <= len(children) <= MOST_SHOWN:
        return None
    unknown = subject - wording.found_in(section.path)
    if _is_named(wording, section, subject):
        return _Group(children, wording.weight(unknown - _said_of(wording, children, len(children))))
    noun, count = Counter(map(_head_noun, children)).most_common(1)[0]
    shared = wording.found_in([noun]) & subject
    # The noun must end the question's phrase too: "serializer fields" are not serializers.
    if shared and count >= max(_FEWEST, _MOST * len(children)) and max(shared) + 1 not in unknown:
        members = [child for child in children if _head_noun(child) == noun or _is_identifier(child)]
        return _Group(members, wording.weight(unknown - shared))
    if not unknown and all(map(_is_identifier, children)):
        asked = wording.content - wording.found_in(_PROVIDED)
        is_said = wording.wants_members and asked <= _said_of(wording, children, _MOST * len(children))
        return _Group(children, 0, is_guess=not is_said)
    return None


def _said_of(wording: Wording, sections: Sequence[_Section], fewest: float) -> set[int]:
    """The places of the question's words that at least so many of the sections open with."""
    counts = Counter(at for section in sections for at in wording.found_in([section.opening]))
    return {at for at, count in counts.items() if count >= fewest}


def _sections(layout: Layout, title: str) -> list[_Section]:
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
        elif room := _OPENING_CHARS - len(sections[-1].opening):
            sections[-1].opening += f" {layout.text[part.start : part.end]}"[:room]
    return sections


def _words(section: _Section) -> tuple[str, ...]:
    return keys(_WORD_BREAK.sub(" ", section.name))


def _head_noun(section: _Section) -> str:
    """What it is one of: "pagination" for "CursorPagination". In Chinese that is its last two characters."""
    if not _is_name(section):
        return ""
    last = re.split(r"[\s-]", _WORD_BREAK.sub(" ", section.name))[-1].lower()
    return last[-2:] if is_unspaced(last[-1:]) else last


def _is_name(section: _Section) -> bool:
    """Whether it names a thing, and not a task or a question as "Setting the style" does."""
    first, *others = section.name.lower().split() or [""]
    is_clause = (first.endswith("ing") and others) or not ENGLISH.isdisjoint((first, *others))
    return not is_clause and 0 < word_count(keys(section.name)) <= _LONGEST_NAME and section.name[-1] not in "?？"


def _is_identifier(section: _Section) -> bool:
    return section.name.isidentifier() and len(_words(section)) > 1 and section.name.isascii()


def _is_named(wording: Wording, section: _Section, subject: set[int]) -> bool:
    """Whether the question asks for it by its heading, and its children are the things that the heading names."""
    name, children = section.name, section.children
    words, kinds = set(_words(section)), {key for kind in _KINDS for key in keys(kind)}
    own = words - kinds - set(keys("of the"))
    is_asked = own <= set(wording.keys) and bool(wording.found_in([name]) & subject)
    if not is_asked or section.path[-1] == section.path[0]:
        return False
    names = sum(map(_is_name, children))
    if re.search(r"\b(?:kinds|types|sorts)\b|(?:类型|种类)\Z", name, re.IGNORECASE) and wording.wants_members:
        return names >= _MOST * len(children)
    is_plural = name.endswith(("s", "类型", "种类", "方式", "列表")) and not name.endswith("ss")
    # Chinese has no plural, but there names from code stand out from the titles of topics.
    has_keywords = is_unspaced(name[-1:]) and all(child.name.isascii() for child in children)
    return words <= set(wording.keys) and (is_plural or has_keywords) and names == len(children)
