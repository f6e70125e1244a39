"""Superscripts, subscripts and built-up fractions, which a PDF holds as plain digits off the baseline."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from search.parsers.layout.geometry import Box, bounds, join, main_style
from search.parsers.pdf.words import Word
from search.parsers.typography.superscripts import subscript, superscript

# In font sizes
WORD_GAP = 0.45
TOUCHING = 0.12
RAISED, LOWERED = (0.15, 0.8), (0.08, 0.55)
MAX_CHARS = 24  # of a script, a numerator or a denominator

_ORDINAL = re.compile(r"(?:st|nd|rd|th|er|re|[eè]me|TM|SM)\b")
_SLANTED_FRACTION = re.compile(r"(\d?)([⁰¹²³⁴⁵⁶⁷⁸⁹]+)(?:⁄([\d₀-₉]+)|[/∕]([₀-₉]+))")
_OPEN_FRACTION = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹][/⁄∕]?$")


@dataclass(eq=False)
class _Phrase:
    """Neighbouring words of one size on one baseline."""

    words: list[Word]
    baseline: float
    size: float

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def text(self) -> str:
        return join(self.words).text

    @property
    def is_short(self) -> bool:
        return sum(len(word.text) for word in self.words) <= MAX_CHARS


class _Phrases:
    """A page's phrases, by their places."""

    def __init__(self, words: list[Word]) -> None:
        self._rows: dict[float, list[_Phrase]] = {}
        for word in sorted(words, key=lambda word: word.left):
            row, size = self._rows.setdefault(round(word.pen.baseline * 2) / 2, []), word.style.size
            if row and row[-1].size == size and word.left - row[-1].right < size * WORD_GAP:
                row[-1].words.append(word)
            else:
                row.append(_Phrase([word], word.pen.baseline, size))
        self._baselines = sorted(self._rows)

    def __iter__(self) -> Iterator[_Phrase]:
        """The smallest first, since a script may carry one of its own."""
        return iter(sorted((phrase for row in self._rows.values() for phrase in row), key=lambda phrase: phrase.size))

    def near(self, left: float, top: float, right: float, bottom: float) -> Iterator[_Phrase]:
        """Those with a baseline between `top` and `bottom` that reach in between `left` and `right`."""
        for baseline in self._baselines[bisect_left(self._baselines, top) : bisect_right(self._baselines, bottom)]:
            row = self._rows[baseline]
            start = max(bisect_left(row, left, key=lambda phrase: phrase.left) - 1, 0)
            end = bisect_right(row, right, key=lambda phrase: phrase.left)
            yield from (phrase for phrase in row[start:end] if phrase.right >= left)


def join_scripts(words: list[Word], rules: list[Box]) -> list[Word]:
    """The words of upright text, with each script and fraction written into the word that it belongs to."""
    phrases, usual = _Phrases(words), main_style(words).size
    absorbed: set[Word] = set()
    fractions: set[Word] = set()
    for rule in rules:
        if rule.height < rule.width < usual * MAX_CHARS / 2 and (parts := _fraction(rule, phrases, usual)):
            above, below, beside = parts
            if above.words[0] not in absorbed | fractions:
                _write_fraction(above, below, beside)
                fractions.add(above.words[0])
                absorbed.update(above.words[1:], below.words)
    for phrase in phrases:
        if phrase.is_short and phrase.words[0] not in absorbed and phrase.words[0] not in fractions:
            hosts = [pair for pair in _hosts(phrase, phrases) if pair[0] not in absorbed and pair[0] not in fractions]
            if hosts:
                _write_script(phrase, *min(hosts, key=lambda pair: _distance(phrase, pair[0])))
                absorbed.update(phrase.words)
    return _join_slanted_fractions([word for word in words if word not in absorbed])


def _hosts(script: _Phrase, phrases: _Phrases) -> Iterator[tuple[Word, float]]:
    """The words that `script` may be raised or lowered beside, each with its baseline."""
    reach = script.size
    for host in phrases.near(
        script.left - reach, script.baseline - reach, script.right + reach, script.baseline + reach * 1.5
    ):
        rise = (host.baseline - script.baseline) / host.size
        if not (RAISED[0] < rise < RAISED[1] or LOWERED[0] < -rise < LOWERED[1]):
            continue
        smaller = host.size * 0.4 <= script.size <= host.size * 0.9
        for word in host.words:
            after, before = (script.left - word.right) / host.size, (word.left - script.right) / host.size
            if smaller and (-0.3 < after < 0.3 or -0.1 < before < WORD_GAP):
                yield word, host.baseline
            elif smaller and after < 0 and word.left < script.left and word.text[-1] in "⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉":
                yield word, host.baseline  # over or under another script
            elif script.size == host.size and abs(after) < TOUCHING and re.fullmatch(r"[-−+]?\d{1,3}", script.text):
                yield word, host.baseline


def _distance(script: _Phrase, word: Word) -> float:
    """A script between two words goes with the first, unless it is clearly nearer to the second."""
    return script.left - word.right if word.left < script.left else word.left - script.right + script.size * TOUCHING


def _write_script(script: _Phrase, word: Word, baseline: float) -> None:
    raised = script.baseline < baseline
    text = script.text
    if not re.fullmatch(r"\[.*\]", text):  # brackets keep a citation apart
        text = superscript(text) if raised else subscript(text)
    if word.left < script.left:
        if raised and word.text[-1].isdigit() and text[0].isalpha() and not _ORDINAL.match(text):
            text = f"^({text})"
        word.text, word.right = word.text + text, max(word.right, script.right)
    else:
        space = " " if word.left - script.right > word.style.size * TOUCHING else ""
        word.text, word.left, word.spaced = text + space + word.text, script.left, script.words[0].spaced


def _fraction(bar: Box, phrases: _Phrases, usual: float) -> tuple[_Phrase, _Phrase, _Phrase | None] | None:
    """The numerator, the denominator and the text beside them, if `bar` is a fraction's and no underline or border."""
    y, reach = bar.middle, usual * 1.5
    stacked = [
        phrase
        for phrase in phrases.near(bar.left + 1, y - reach, bar.right - 1, y + reach)
        if -0.8 < (phrase.baseline - y) / phrase.size < 1.3
    ]
    if len(stacked) != 2:
        return None
    above, below = stacked
    if not (above.baseline <= y + 0.5 and y + below.size / 2 < below.baseline):
        return None
    size = above.size
    centred = all(abs((part.left + part.right) / 2 - bar.centre) < size / 4 and part.is_short for part in stacked)
    if not centred or not -size / 4 < bar.width - max(part.right - part.left for part in stacked) < size * 0.7:
        return None
    for phrase in phrases.near(bar.left - usual, y, bar.right + usual, y + reach):
        if phrase is not below and 0.1 < (phrase.baseline - y) / phrase.size < 0.5:
            return above, below, phrase
    proper = above.text.isdecimal() and below.text.isdecimal() and int(above.text) < int(below.text)
    return (above, below, None) if proper and size <= usual * 0.85 else None


def _write_fraction(above: _Phrase, below: _Phrase, beside: _Phrase | None) -> None:
    """Into the numerator's first word, which moves to the line and keeps apart from a whole number before it."""
    terms = [text if re.fullmatch(r"[\w.,]+", text) else f"({text})" for text in (above.text, below.text)]
    word, box = above.words[0], bounds([*above.words, *below.words])
    line = beside.words[0] if beside else box
    word.text, word.spaced = "/".join(terms), True
    word.left, word.top, word.right, word.bottom = box.left, line.top, box.right, line.bottom
    if beside:
        word.style = beside.words[0].style


def _join_slanted_fractions(words: list[Word]) -> list[Word]:
    """A raised numerator, a slash and a small denominator: 1³⁄₄ is 1 3/4."""
    joined: list[Word] = []
    for word in words:
        last = joined[-1] if joined else None
        touches = last and abs(word.left - last.right) < last.style.size * 0.3 and word.level_with(last)
        if last and touches and not word.spaced and _OPEN_FRACTION.search(last.text):
            last.text, last.right = last.text + word.text, word.right
        else:
            joined.append(word)
    for word in joined:
        if not word.text.isascii():
            word.text = _SLANTED_FRACTION.sub(_plain_fraction, word.text)
    return joined


def _plain_fraction(match: re.Match[str]) -> str:
    fraction = unicodedata.normalize("NFKC", f"{match[2]}/{match[3] or match[4]}")
    return f"{match[1]} {fraction}".lstrip()
