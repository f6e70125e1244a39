"""The digit placeholders of a number format, filled in: ECMA-376 part 1, 18.8.31."""

import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

# A format's symbols, one character each, with a `"` in the place of each piece of literal text.
TEXT = '"'

_PLACES = "0#?"
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)
_FRACTION = re.compile(r'(?P<whole>.*?)(?P<above>[0#?]+)(?P<slash>"*/"*)(?P<below>[0-9#?]+)(?P<rest>.*)')
_EXPONENT = re.compile(r"(?P<mantissa>.*?[0#?].*?)(?P<mark>[Ee])(?P<sign>[+-])(?P<power>.*)")
_SCALING = re.compile(r"(?<=[0#?.]),+(?![,0#?])")
_GROUPING = re.compile(r"(?<=[0#?]),+(?=[0#?])")


@dataclass(frozen=True)
class _Pattern:
    whole: str
    point: str
    decimals: str
    shift: int  # powers of ten, for percent signs and for commas after the digits
    is_grouped: bool
    step: Decimal


def fill(symbols: str, value: Decimal) -> str:
    """`value` is not negative. Symbols that stand for no digit come back as they are."""
    if "/" in symbols and (fraction := _FRACTION.fullmatch(symbols)):
        return _fraction(fraction, value)
    if ("+" in symbols or "-" in symbols) and (exponent := _EXPONENT.fullmatch(symbols)):
        return _scientific(exponent, value)
    return _decimal(symbols, value)


@lru_cache(maxsize=1024)
def _pattern(symbols: str) -> _Pattern:
    shift = 2 * symbols.count("%") - 3 * sum(map(len, _SCALING.findall(symbols)))
    symbols, groups = _GROUPING.subn("", _SCALING.sub("", symbols))
    whole, point, decimals = symbols.partition(".")
    if not _count(whole) and _count(decimals):
        whole += "#"
    return _Pattern(whole, point, decimals, shift, groups > 0, Decimal(1).scaleb(-_count(decimals)))


def _count(symbols: str) -> int:
    return sum(map(symbols.count, _PLACES))


def _decimal(symbols: str, value: Decimal) -> str:
    pattern = _pattern(symbols)
    rounded = value.scaleb(pattern.shift).quantize(pattern.step, context=_EXACT)
    whole, _point, decimals = f"{rounded:f}".partition(".")
    after = _from_left(pattern.decimals, decimals.rstrip("0"))
    point = pattern.point if after[:1].isdigit() or not _count(pattern.decimals[:1]) else ""
    return _from_right(pattern.whole, whole.lstrip("0"), pattern.is_grouped) + point + after


def _from_right(symbols: str, digits: str, is_grouped: bool = False) -> str:
    """The first placeholder takes all the digits that the others leave."""
    places = _count(symbols)
    if "0" in symbols:
        digits = digits.zfill(_count(symbols[symbols.index("0") :]))
    written, left = [], len(digits)
    for symbol in symbols:
        if symbol not in _PLACES:
            written.append(symbol)
            continue
        places -= 1
        while left > places:
            written.append(digits[-left])
            left -= 1
            if is_grouped and left and left % 3 == 0:
                written.append(",")
    return "".join(written)


def _from_left(symbols: str, digits: str) -> str:
    remaining = iter(digits.ljust(_count(symbols[: symbols.rfind("0") + 1]), "0"))
    return "".join(next(remaining, "") if symbol in _PLACES else symbol for symbol in symbols)


def _scientific(pattern: re.Match[str], value: Decimal) -> str:
    """With `##0.0E+0` the power is a multiple of three."""
    mantissa = _pattern(pattern["mantissa"])
    width = max(_count(mantissa.whole), 1)
    power = value.adjusted() // width * width if value else 0
    if value.scaleb(-power).quantize(mantissa.step, context=_EXACT) >= 10**width:
        power += width
    sign = "-" if power < 0 else pattern["sign"].strip("-")
    digits = _decimal(pattern["mantissa"], value.scaleb(-power))
    return f"{digits}{pattern['mark']}{sign}{_from_right(pattern['power'], str(abs(power)))}"


def _fraction(pattern: re.Match[str], value: Decimal) -> str:
    if pattern["below"].isdigit() and (below := int(pattern["below"])):
        above = int((value * below).to_integral_value(ROUND_HALF_UP))
    else:
        above, below = Fraction(value).limit_denominator(10 ** len(pattern["below"]) - 1).as_integer_ratio()
    if not _count(pattern["whole"]):
        return f"{pattern['whole']}{above}{pattern['slash']}{below}{pattern['rest']}"
    whole, above = divmod(above, below)
    before = _decimal(pattern["whole"], Decimal(whole))
    if above:
        return f"{before}{above}{pattern['slash']}{below}{pattern['rest']}"
    zero = "" if whole or "0" in before else "0"
    return f"{before}{zero}{pattern['slash'].replace('/', '')}{pattern['rest']}"
