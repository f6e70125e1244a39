"""The sibling headings that are the members of what a question asks to enumerate."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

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
_MOST_UNKNOWN = 2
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


class _Group(NamedTuple):
    members: list[_Section]
    unknown: float  # how many of the question's words no heading accounts for
    is_guess: bool = False  # they are names of one form, but nothing says of what


def list_headings(corpus: Corpus, question: Question, wording: Wording, evidence: Sequence[Evidence]) -> Listing | None:
    """The list is the answer if it accounts for each of the question's words, and otherwise follows the answer."""
    best = evidence[0].passage
    subject = wording.content - wording.found_in(_KINDS)
    if not (wording.enumerates and subject and (layout := corpus.layout(best.document, _MOST_CHARS))):
        return None
    groups = (_group(wording, section, subject) for section in _sections(layout, best.title))
    group = min(filter(None, groups), key=lambda group: (group.unknown, group.is_guess), default=None)
    if not group or group.unknown > _MOST_UNKNOWN:
        return None
    shown = entries(corpus, question, ((layout, member.part) for member in group.members if member.part))
    if len(shown) < 2:
        return None
    return Listing(shown, supplements=True) if group.unknown or group.is_guess else Listing(shown, "high")


def _group(wording: Wording, section: _Section, subject: set[int]) -> _Group | None:
    children = section.children
    if not _FEWEST <= len(children) <= MOST_SHOWN:
        return None
    unknown = subject - wording.found_in(section.path)
    if _is_named(wording, section, subject):
        return _Group(children, wording.weight(unknown))
    noun, count = Counter(map(_head_noun, children)).most_common(1)[0]
    shared = wording.found_in([noun]) & subject
    # The noun must end the question's phrase too: "serializer fields" are not serializers.
    if shared and count >= max(_FEWEST, 2 * len(children) / 3) and max(shared) + 1 not in unknown:
        members = [child for child in children if _head_noun(child) == noun or _is_identifier(child)]
        return _Group(members, wording.weight(unknown - shared))
    if not unknown and all(map(_is_identifier, children)):
        return _Group(children, 0, is_guess=True)
    return None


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
    """Whether the question asks for it by its heading, which is a plural, and its children are all names."""
    is_plural = section.name.endswith(("s", "类型", "种类", "方式", "列表")) and not section.name.endswith("ss")
    is_asked = set(_words(section)) <= set(wording.keys) and bool(wording.found_in([section.name]) & subject)
    return is_plural and is_asked and section.path[-1] != section.path[0] and all(map(_is_name, section.children))
