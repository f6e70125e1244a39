"""Raised and lowered text in plain characters. Dropping the position would turn 10⁶ into 106."""

import re

_PLAIN = "0123456789+-−–=()"
_RAISED = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_HAS_OWN_CHARACTERS = re.compile(rf"[{re.escape(_PLAIN)}\s]+")


def superscript(text: str) -> str:
    """`6` is `⁶`, and `0.5` is `^(0.5)`. Text without digits, as in `1st`, changes no figure and stays as it is."""
    return _shift(text, _RAISED, "^")


def subscript(text: str) -> str:
    return _shift(text, _LOWERED, "_")


def _shift(text: str, characters: dict[int, int], sign: str) -> str:
    if _HAS_OWN_CHARACTERS.fullmatch(text):
        return text.translate(characters)
    if any(character.isdigit() for character in text):
        return text.replace(text.strip(), f"{sign}({text.strip()})")
    return text
