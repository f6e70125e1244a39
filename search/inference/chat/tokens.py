"""Token estimates for a text, without the model's tokenizer."""

import re

_PLAIN = re.compile(r"[A-Za-z ]+")


def estimate(text: str) -> int:
    """On the high side: a token to three letters, one to a digit or a sign, and two to a Chinese character."""
    rest = _PLAIN.sub("", text)
    wide = len(rest.encode(errors="replace")) - sum(not character.isascii() for character in rest)
    return (len(text) - len(rest) + 2) // 3 + wide


def truncate(text: str, tokens: int) -> str:
    """The longest start of the text that fits."""
    low, high = 0, min(len(text), max(0, tokens) * 3)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if estimate(text[:middle]) <= tokens else (low, middle - 1)
    return text[:low]
