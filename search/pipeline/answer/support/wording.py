"""Exact checks: whether a text has a figure, a name, an identifier or a piece of code."""

import re
from collections import defaultdict
from decimal import Decimal
from functools import cached_property

from search.pipeline.answer.support.rounding import roundable_numbers
from search.text.content_words import content_words
from search.text.numbers import offered_numbers

_ENDING = re.compile(r"(?<=\w{4})(?:[ie]?ans?|ese|ish|ia|[aensy])\Z")  # Italy and Italian
_SIGNED = re.compile(r"((?<![\w.,%-])[-−])?([$€£¥]?)(\d+(?:[.,]\d+)*)")
_TOKEN = re.compile(r"(?<![\w-])--?\w[\w-]*|\w+|[!=<>]=|[-+*/<>](?= )")
_COMMENT = re.compile(r"(?:\A|\s)(?:#|//) .*")


class Wording:
    """A text, to look up exact values in."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def numbers(self) -> frozenset[Decimal]:
        return offered_numbers(self._text)

    @cached_property
    def roundable(self) -> frozenset[Decimal]:
        return roundable_numbers(self._text)

    @cached_property
    def terms(self) -> frozenset[str]:
        return content_words(self._text)

    def has_identifier(self, identifier: str) -> bool:
        if not identifier.isascii():
            return identifier in self._text
        case = re.IGNORECASE if identifier[1:] else re.NOFLAG
        return bool(re.search(rf"(?<![A-Za-z\d]){re.escape(identifier)}(?![A-Za-z\d])", self._text, case))

    def has_name(self, name: str) -> bool:
        """In any case or ending. An acronym may be spelt out."""
        if not name.isascii():
            return name in self._text
        if content_words(name) <= self.terms or _ENDING.sub("", name.casefold()) in self._stems:
            return True
        spelt_out = r"\w+[ -](?:(?:of|and|for|the) )*".join(name)
        return name.isupper() and bool(re.search(rf"\b{spelt_out}", self._text, re.IGNORECASE))

    def has_code(self, code: str) -> bool:
        """Each line's words in a row, however they are spaced. Comments are the writer's own."""
        lines = (_tokens(_COMMENT.sub("", line)) for line in code.splitlines())
        return all(line in self._code for line in lines if line.strip())

    def has_signs_of(self, text: str) -> bool:
        """Whether none of the text's figures stands here only with another sign, or in another currency."""
        for digits, marks in _signed(text).items():
            if theirs := self._figures.get(digits):
                for minus, currency in marks:
                    if not any(
                        minus == sign and (currency == unit or not (currency and unit)) for sign, unit in theirs
                    ):
                        return False
        return True

    @cached_property
    def _stems(self) -> frozenset[str]:
        return frozenset(_ENDING.sub("", word) for word in re.findall("[a-z]+", self._text.casefold()))

    @cached_property
    def _code(self) -> str:
        return _tokens(self._text)

    @cached_property
    def _figures(self) -> dict[str, set[tuple[bool, str]]]:
        return _signed(self._text)


def _tokens(code: str) -> str:
    return f" {' '.join(_TOKEN.findall(code))} "


def _signed(text: str) -> dict[str, set[tuple[bool, str]]]:
    """By each figure's digits, whether it is negative, and its currency."""
    found = defaultdict(set)
    for minus, currency, digits in _SIGNED.findall(text):
        found[digits.replace(",", "")].add((bool(minus), currency))
    return found
