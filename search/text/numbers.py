"""The numbers of a text, whether in digits, in English words or in Chinese numerals."""

import re
import unicodedata
from decimal import Decimal

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
MONTHS = "january february march april may june july august september october november december".split()
_SPELLED = {word: n for n, word in enumerate(_ONES)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_IMPLIED = {word: n for words in (_ORDINALS, MONTHS) for n, word in enumerate(words, 1)} | {"twice": 2, "both": 2}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SCALES |= {"十": 10, "百": 100, "千": 10**3, "万": 10**4, "百万": 10**6, "千万": 10**7, "亿": 10**8, "万亿": 10**12}
_HAN_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_SCALE = "|".join(sorted(_SCALES, key=len, reverse=True))
_NUMBER = re.compile(
    r"(?:(?P<digits>[0-9]{1,30}(?:,[0-9]{3}(?![0-9])){0,9}(?:\.[0-9]{1,30})?)"
    rf"|\b(?P<spelled>(?:{'|'.join(_TENS)})[- ](?:{'|'.join(_ONES[1:10])})|{'|'.join(_SPELLED)})\b)"
    rf"(?: ?(?P<scale>{_SCALE}))?"
    rf"|\b(?P<implied>{'|'.join(_IMPLIED)})\b"
    r"|(?P<han>[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{0,15})(?P<unit>[年月日天岁名位次人个座条米元块倍届秒周家份件台张]|小时|分钟)?"
)


def stated_numbers(text: str) -> frozenset[Decimal]:
    """The numbers that a sentence commits itself to. "One", "second" and "十分" are too often something else."""
    return frozenset(number for number, certain in _numbers(text) if certain)


def offered_numbers(text: str) -> frozenset[Decimal]:
    """Every number that a source can be read as giving."""
    return frozenset(number for number, _certain in _numbers(text))


def number_spans(text: str) -> list[tuple[int, int]]:
    """Where the stated ones stand, without their units."""
    matches = re.finditer(_NUMBER.pattern, text, re.IGNORECASE)
    return [match.span("han") if match["han"] else match.span() for match in matches if stated_numbers(match[0])]


def _numbers(text: str) -> list[tuple[Decimal, bool]]:
    numbers: list[tuple[Decimal, bool]] = []
    text = re.sub("([¼-¾⅐-⅞])", r" \1", text)  # or 6½ would be normalised to 61/2
    for match in _NUMBER.finditer(unicodedata.normalize("NFKC", text.replace("，", "、")).lower()):
        if match["digits"]:
            value, certain = Decimal(match["digits"].replace(",", "")), True
        elif match["spelled"]:
            value = Decimal(sum(_SPELLED[word] for word in re.split("[- ]", match["spelled"])))
            certain = value > 1
        elif match["implied"]:
            value, certain = Decimal(_IMPLIED[match["implied"]]), False
        else:
            value = Decimal(_han_value(match["han"]))
            certain = value > 1 and bool(match["unit"])
        numbers.append((value * _SCALES.get(match["scale"], 1), certain))
    return numbers


def _han_value(numeral: str) -> int:
    total = group = digits = 0
    for character in numeral:
        if character in _HAN_DIGITS:
            digits = digits * 10 + _HAN_DIGITS[character]  # years are read out digit by digit: 一九四九
        elif (scale := _SCALES[character]) < 10**4:
            group, digits = group + (digits or 1) * scale, 0
        else:
            total, group, digits = total + (group + digits) * scale, 0, 0
    return total + group + digits
