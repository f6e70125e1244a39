"""A question or a pattern as words, with what their form shows of each."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from feedback.schemas import patterns
from feedback.store.matching.word_classes import (
    ANSWER_KINDS,
    NEGATIONS,
    VERBS,
    Sense,
    WordClass,
    word_class,
    word_sense,
)
from search.text.chinese_words import dictionary_words, tagged_words
from search.text.language import UNSPACED

_LETTERS = rf"[^\W_{UNSPACED}]+"
_PIECE = re.compile(
    rf"(?P<slot>{patterns.SLOT.pattern})|(?P<unspaced>[{UNSPACED}]+)"
    rf"|(?P<word>{_LETTERS}(?:(?:[-./_@]|['’](?=\w\w\w)){_LETTERS})*[+#%]{{0,2}}|&)"
    r"|(?P<pause>[,;:?!.，、；：？！。—–]|(?<= )[-/](?= ))"
)
# The dictionary would join their last character to the next word, as in 问下风控.
_SET_PHRASE = re.compile(
    "((?:问|教|看|查|说|了解|确认|介绍)一?下(?![载单线班发周午个])|[上下本]周(?![末期转])|[上下本]个月)"
)
_SUFFIXES = ("ed", "er", "est", "ly", "ing", "able", "s")
_SAME_WORD_FORMS = 5  # letters in common at the start, as in "approver" and "approval"
_VERB_KEYS = frozenset(word.key for word in patterns.words(" ".join(VERBS)))
_PARTS_OF_SPEECH = {"vn": "n", "an": "n", "eng": "n", "j": "n", "l": "n", "i": "n", "s": "n", "q": "m", "b": "a"}


@dataclass(frozen=True)
class Token:
    text: str  # in lower case. A slot's is its name
    start: int
    end: int
    kind: WordClass
    key: str = ""  # the same for every form of the word
    form: str = ""  # its part of speech as far as that is known, or else an English word's ending
    is_name: bool = False  # by its capitals or digits
    continues: bool = False  # it may be one Chinese word with the token before it
    sense: Sense = ""
    tag: str = ""  # a Chinese word's part of speech, as the dictionary has it

    @property
    def has_meaning(self) -> bool:
        return self.kind in ("content", "light")


BREAK = Token("", 0, 0, "break")  # also stands before a text and after it


def question_tokens(text: str) -> list[Token]:
    """Braces in a question are only text."""
    return list(_tokens(re.sub("[{}]", " ", text)))


def answer_kind_features(question: Sequence[Token], pattern: Sequence[Token]) -> dict[str, float]:
    """Whether their question words ask for the same, such as a person or a time."""
    texts = (" ".join(token.text for token in tokens) for tokens in (question, pattern))
    ours, theirs = ({kind for kind, words in ANSWER_KINDS.items() if words.search(text)} for text in texts)
    return {
        "same_answer_kind": bool(ours & theirs),
        "other_answer_kind": bool(ours and theirs and not ours & theirs),
        "new_answer_kind": bool(ours - theirs),
        "lost_answer_kind": bool(theirs - ours),
        "new_reason": "reason" in ours - theirs,
        "new_person": "person" in ours - theirs,
    }


def share_a_root(word: str, other: str) -> bool:
    if word.isascii():
        return len(word) >= _SAME_WORD_FORMS and word[:_SAME_WORD_FORMS] == other[:_SAME_WORD_FORMS]
    return word in other or other in word


def is_negated(tokens: Sequence[Token]) -> bool:
    return any(token.text in NEGATIONS for token in tokens)


@lru_cache(2_000)
def pattern_tokens(text: str) -> tuple[Token, ...]:
    return tuple(_tokens(text))


def _tokens(text: str) -> Iterator[Token]:
    latin = re.findall("[A-Za-z]{2,}", text)
    has_case = len(latin) < 4 or any(word.islower() for word in latin)  # it is not all in capitals, or a title
    opens = True
    for piece in _PIECE.finditer(text):
        if piece["slot"]:
            yield Token(piece[0][1:-1], *piece.span(), "slot")
        elif piece["unspaced"]:
            yield from _chinese_tokens(piece[0], piece.start())
        elif piece["word"]:
            yield _spaced_token(piece[0], piece.start(), has_case, opens)
        elif text[max(0, piece.start() - 2) : piece.end()].lower() != "vs.":
            yield replace(BREAK, start=piece.start(), end=piece.end())
        opens = piece[0] in ".?!"


def _spaced_token(word: str, start: int, has_case: bool, opens: bool) -> Token:
    lower = unicodedata.normalize("NFKC", word).casefold()
    capitals = word[1:] if opens else word
    is_name = (has_case and word not in ("I", "OK") and capitals != capitals.lower()) or any(map(str.isdigit, word))
    form = next((suffix for suffix in _SUFFIXES if lower.endswith(suffix) and len(lower) > len(suffix) + 2), "")
    key = next((each.key for each in patterns.words(lower)), lower)
    if key in _VERB_KEYS and form in ("", "s", "ed") and len(lower) <= len(key) + 3:
        form = "v"
    kind = "content" if is_name else word_class(lower)
    return Token(lower, start, start + len(word), kind, key, "" if is_name else form, is_name, sense=word_sense(lower))


def _chinese_tokens(run: str, start: int) -> Iterator[Token]:
    """Cut by the dictionary alone, since the guess at an unknown name often takes a neighbouring character with it."""
    guessed, at = set(), start
    for word, _ in tagged_words(run):
        guessed.add(at)
        at += len(word)
    for word, tag in (each for part in _SET_PHRASE.split(run) if part for each in dictionary_words(part)):
        kind = word_class(word, tag)
        key = "和" if kind == "conjunction" and word in "跟与同" else word
        form = _PARTS_OF_SPEECH.get(tag, tag[:1])
        yield Token(word, start, start + len(word), kind, key, form, False, start not in guessed, word_sense(word), tag)
        start += len(word)
