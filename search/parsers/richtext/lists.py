"""Automatic numbering. A file stores how its lists count, and not the numbers that they show."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from search.parsers.typography.numerals import numeral

LEVELS = 10
# Word's codes for them: [MS-OSHARED] 2.2.1.3
NUMBER_FORMATS = {
    **dict(enumerate("decimal upperRoman lowerRoman upperLetter lowerLetter ordinal cardinalText ordinalText".split())),
    **dict(enumerate("chicago ideographDigital japaneseCounting aiueoFullWidth irohaFullWidth".split(), 9)),
    18: "decimalEnclosedCircle",
    **dict(enumerate("aiueoFullWidth irohaFullWidth decimalZero bullet ganada chosung".split(), 20)),
    **dict(enumerate("decimalEnclosedFullstop decimalEnclosedParen decimalEnclosedCircleChinese".split(), 26)),
    **dict(enumerate("ideographEnclosedCircle ideographTraditional ideographZodiac".split(), 29)),
    **dict(enumerate("taiwaneseCounting ideographLegalTraditional taiwaneseCountingThousand".split(), 33)),
    **dict(enumerate("taiwaneseDigital chineseCounting chineseLegalSimplified chineseCountingThousand".split(), 36)),
    58: "russianLower",
    59: "russianUpper",
    255: "none",
}
_MAX_TEMPLATE_CHARS = 100
_PLACEHOLDER = re.compile("[\x00-\x09]")


@dataclass(frozen=True)
class Level:
    number_format: str = "bullet"
    template: str = ""  # in which the character with code n stands for the number of level n
    start: int = 1
    is_legal: bool = False  # whether it shows every level's number in digits
    restarts_above: int = LEVELS  # only the levels above this one make it start again


@dataclass
class Counter:
    """Where one list has got to. Levels count from 0."""

    numbers: dict[int, int] = field(default_factory=dict)

    def advance(self, levels: Mapping[int, Level], depth: int, restart: int | None = None) -> str:
        """The next item's label, which is empty for a bullet."""
        level = levels.get(depth, Level())
        for above in range(min(depth, LEVELS)):
            self.numbers.setdefault(above, levels.get(above, Level()).start)
        self.numbers[depth] = self.numbers.get(depth, level.start - 1) + 1 if restart is None else restart
        for below in range(depth + 1, LEVELS):
            if depth < levels.get(below, Level()).restarts_above:
                self.numbers.pop(below, None)

        def number(placeholder: re.Match[str]) -> str:
            shown = levels.get(ord(placeholder[0]), Level())
            in_digits = level.is_legal and shown.number_format != "decimalZero"
            value = self.numbers.get(ord(placeholder[0]), shown.start)
            return numeral(value, "decimal" if in_digits else shown.number_format)

        template = "" if level.number_format == "bullet" else level.template[:_MAX_TEMPLATE_CHARS]
        return _PLACEHOLDER.sub(number, template).strip()


@dataclass
class WordList:
    """A use of one of Word's lists. All uses count together, but each may start levels again when first met."""

    levels: Mapping[int, Level]
    counter: Counter
    restarts: dict[int, int] = field(default_factory=dict)

    def next_label(self, depth: int) -> str:
        return self.counter.advance(self.levels, depth, self.restarts.pop(depth, None))
