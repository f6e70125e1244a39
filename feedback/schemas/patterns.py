"""The questions that a template fits word for word, such as “compare {a} and {b} on price”.

Words match whatever their case and ending, and articles and punctuation are ignored. A slot takes any words, and one
whose name starts with a capital takes only a name. Beside such a slot, the others take neither a name nor a clause: a
question with more of those than the pattern has more steps than the template.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from search.text.language import UNSPACED, is_unspaced
from search.text.stopwords import ENGLISH
from search.text.terms import query_terms

SLOT = re.compile(r"\{([^\W\d]\w{0,19})\}")
WHOLE = "question"  # the slot that every template has
MOST_WORDS = 80  # of a question that templates are offered for

_LETTERS = rf"[^\W_{UNSPACED}]+"
_WORD = re.compile(rf"[{UNSPACED}]|{_LETTERS}(?:[-./]{_LETTERS})*[+#]{{0,2}}")
_POLITE = re.compile(
    r"(?:\W*(?:please\b|(?:can|could) you\b|tell me\b"
    r"|(?:请|我?想|麻烦)问一?下?|问一?下|我?想知道|请|帮我(?:[看查]一?[看查下])?))*",
    re.IGNORECASE,
)
_ARTICLES = {"a", "an", "the"}
_ALIKE = {
    word: group[0]
    for group in map(str.split, ("is are was were", "do does did", "what which that", "和 与 跟"))
    for word in group
}
_CLAUSES = {"who", "whom", "whose", "where", "when", "what"}  # as keys
_CLOSERS = {"(": ")", "（": "）", "《": "》"}


@dataclass(frozen=True)
class Word:
    key: str
    start: int
    end: int


def words(text: str, start: int = 0) -> list[Word]:
    """A capital “A” is a name, as in “plan A”, unless it opens the text."""
    found = []
    for match in _WORD.finditer(text, start):
        word = unicodedata.normalize("NFKC", match[0]).casefold()
        if word not in _ARTICLES or (match[0] == "A" and match.start()):
            stem = "-".join(query_terms(word)) if word.isalpha() and not is_unspaced(word) else word
            found.append(Word(_ALIKE.get(word) or stem[:64] or word[:64], *match.span()))
    return found


def is_telling(key: str) -> bool:
    return key not in ENGLISH and key not in ("whi", "的", "是")


def whole_words(text: str) -> str:
    """A regular expression for the text, where it is no part of a longer word."""
    letter = rf"[^\W{UNSPACED}]"
    return re.escape(text) if is_unspaced(text) else rf"(?<!{letter})(?<!#){re.escape(text)}(?!{letter})"


def closed_stretch(text: str, start: int, stop: int) -> str:
    """With the bracket that closes one inside it."""
    unclosed = (
        closer
        for opener, closer in _CLOSERS.items()
        if text.count(opener, start, stop) > text.count(closer, start, stop)
    )
    return text[start : stop + text.startswith(tuple(unclosed), stop)]


class Asked:
    """A question, read once for all the patterns that are tried on it."""

    def __init__(self, text: str) -> None:
        polite = _POLITE.match(text)
        self.text, self.words = text, words(text, polite.end() if polite else 0)
        self.has_capitals = text[1:] != text[1:].lower()

    @property
    def keys(self) -> list[str]:
        return sorted({word.key for word in words(self.text)}) if len(self.words) <= MOST_WORDS else []

    def is_name(self, first: int, end: int) -> bool:
        """A whole name, and not a part of one."""
        inside = all(self._opens_big(at) for at in (first, end - 1))
        joined = (
            at for at in (first, end) if 1 < at < len(self.words) and self._opens_big(at - 1) and self._opens_big(at)
        )
        return inside and not any(self.text[self.words[at - 1].end : self.words[at].start] == " " for at in joined)

    def is_phrase(self, first: int, end: int) -> bool:
        """Ordinary words, with no name or clause among them."""
        own = self.words[max(first, 1) : end]
        return not any(word.key in _CLAUSES or self.text[word.start].isupper() for word in own)

    def has_name(self, start: int, stop: int) -> bool:
        """Whether a slot for a name would take those characters."""
        first, end = self.within(start, stop)
        return first < end and self.is_name(first, end)

    def within(self, start: int, stop: int) -> tuple[int, int]:
        """The range of the words that start among those characters."""
        return sum(word.start < start for word in self.words), sum(word.start < stop for word in self.words)

    def stretch(self, first: int, end: int) -> str:
        return closed_stretch(self.text, self.words[first].start, self.words[end - 1].end)

    def _opens_big(self, at: int) -> bool:
        word = self.text[self.words[at].start : self.words[at].end]
        return word != word.lower() or not word[0].islower()


@dataclass(frozen=True)
class Pattern:
    parts: tuple[str, ...]  # the keys of its words, and its slots in their braces

    @classmethod
    def parse(cls, text: str) -> "Pattern":
        polite = _POLITE.match(text)
        pieces = SLOT.split(text[polite.end() if polite else 0 :])
        parts = ([f"{{{piece}}}"] if at % 2 else [word.key for word in words(piece)] for at, piece in enumerate(pieces))
        return cls(tuple(part for group in parts for part in group))

    @property
    def slots(self) -> list[str]:
        return [part[1:-1] for part in self.parts if part.startswith("{")]

    @property
    def keys(self) -> list[str]:
        return sorted({part for part in self.parts if not part.startswith("{")})

    @property
    def anchor(self) -> str:
        """The word by which it is looked up: the one that the fewest questions are likely to have."""
        return max(self.keys, key=lambda key: (is_telling(key), len(key)))

    def filled(self, asked: Asked) -> dict[str, str] | None:
        """Its slots' words in the question, or None if it does not fit. Earlier slots take as few as they can."""
        count = len(asked.words)
        # With no capitals to go by, a name is any words, so the rest of the pattern must say enough.
        lax = not asked.has_capitals and sum(map(is_telling, self.keys)) > 1

        names = any(slot[0].isupper() for slot in self.slots)

        def takes(slot: str, first: int, end: int) -> bool:
            if slot[0].isupper():
                return lax or asked.is_name(first, end)
            return not names or asked.is_phrase(first, end)

        @cache
        def rest(part: int, at: int) -> tuple[tuple[str, str], ...] | None:
            if part == len(self.parts) or at == count:
                return () if (part, at) == (len(self.parts), count) else None
            if not (name := self.parts[part]).startswith("{"):
                return rest(part + 1, at + 1) if asked.words[at].key == name else None
            for end in range(at + 1, count + 1):
                if (after := rest(part + 1, end)) is not None and takes(name[1:-1], at, end):
                    return ((name[1:-1], asked.stretch(at, end)), *after)
            return None

        found = rest(0, 0) if count <= MOST_WORDS else None
        return None if found is None else dict(found)


def fill(text: str, slots: Mapping[str, str]) -> str:
    """In one pass, so that braces in a question stay text."""
    return SLOT.sub(lambda slot: slots.get(slot[1], slot[0]), text)
