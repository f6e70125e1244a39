"""Questions that a collection answers, made from its headings and titles. No search by anyone goes into them."""

import re
from collections import Counter
from dataclasses import dataclass

from django.db.models import Min, Sum
from django.db.models.functions import Left, Length

from search import access
from search.models import Collection
from search.runs.presentation.outline import heading_path
from search.text.language import is_unspaced, width
from search.text.language_tags import language_of
from search.text.stopwords import ENGLISH

SHOWN = 4
_LATEST, _SAMPLED, _OPENING_CHARS = 2_000, 24, 30_000  # documents looked over, those read, and how far each is
_NARROWEST, _WIDEST = 10, 70
_FULL_SECTION_CHARS = 600
_ABOUT = {"en": "What about “{}”?", "zh-Hans": "“{}”是怎么回事？"}
_NUMBERING = re.compile(r"\A(?:\d+(?:\.\d+)+[.)、]?|\d+[.)、]|Q\d*[:：.]|[一二三四五六七八九十]+、)\s*")
_PLAIN_WORDS = re.compile(r"(?:[^\W_]|[ '’,&\-，、])+[?？]?")  # no file name, address or code
_FULL_STOP = re.compile(r"[^\W\d]\.(?:\s|\Z)|。")
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class _Section:
    document: int
    title: str
    name: str
    length: int
    opening: str

    @property
    def is_question(self) -> bool:
        return self.name.endswith(("?", "？"))

    @property
    def question(self) -> str:
        """In a language that has no form here, the name alone."""
        return self.name if self.is_question else _ABOUT.get(language_of(self.opening), "{}").format(self.name)

    @property
    def merit(self) -> tuple[bool, bool, bool, int]:
        """A name that shares a word with its document's title is likely to make sense without it."""
        names_subject = not _subject_words(self.name).isdisjoint(_subject_words(self.title))
        return self.is_question, names_subject, self.name != self.title, min(self.length, _FULL_SECTION_CHARS)


def suggested_questions(user: access.Viewer, collection: Collection) -> list[str]:
    """Each from another document, as long as there are documents left."""
    sections = _sections(user, collection)
    uses = Counter(section.name.casefold() for section in sections)
    telling = [section for section in sections if uses[section.name.casefold()] == 1 and _is_telling(section.name)]
    taken: Counter[int] = Counter()
    rounds = []
    for section in sorted(telling, key=lambda section: section.merit, reverse=True):
        rounds.append((taken[section.document], section))
        taken[section.document] += 1
    return [section.question for _round, section in sorted(rounds, key=lambda pair: pair[0])[:SHOWN]]


def _sections(user: access.Viewer, collection: Collection) -> list[_Section]:
    if not (index := collection.live_index()):
        return []
    latest = list(access.documents(user, collection).order_by("-pk").values_list("pk", flat=True)[:_LATEST])
    sampled = latest[:: len(latest) // _SAMPLED + 1]
    rows = (
        index.passages.filter(document__in=sampled, start__lt=_OPENING_CHARS)
        .values_list("document", "document__title", "heading")
        .annotate(length=Sum(Length("text")), opening=Min(Left("text", 300)), first=Min("start"))
        .order_by("first", "document")
    )
    return [
        _Section(document, path[0], _NUMBERING.sub("", path[-1]), length, opening)
        for document, title, heading, length, opening, _first in rows
        if (path := heading_path(title, heading)) and _FULL_STOP.search(opening)  # a table of contents has none
    ]


def _is_telling(name: str) -> bool:
    return _NARROWEST <= width(name) <= _WIDEST and bool(_PLAIN_WORDS.fullmatch(name)) and len(_subject_words(name)) > 1


def _subject_words(text: str) -> set[str]:
    """Of Chinese, each pair of characters."""
    words = set()
    for word in _WORD.findall(text.casefold()):
        if is_unspaced(word):
            words |= {word[at : at + 2] for at in range(len(word) - 1)}
        elif word not in ENGLISH:
            words.add(word)
    return words
