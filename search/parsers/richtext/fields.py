"""Word's fields. Most store their result; these few are drawn from their instruction."""

import re

from search.parsers.typography.runs import GAP
from search.parsers.typography.superscripts import subscript, superscript
from search.parsers.typography.symbol_fonts import symbol_text

PAGE_FIELDS = {"PAGE", "NUMPAGES", "SECTIONPAGES"}
CHECK_BOXES = {False: "☐", True: "☒"}
NOT_CHOSEN = 25  # the state of a form field that shows its default
MAX_INSTRUCTION_CHARS = 1000

_SYMBOL = re.compile(r"""(0x[\da-f]{1,4}|\d{1,5})(?:.*?\\f\s*"([^"]*))?""", re.IGNORECASE)
_SWITCH = re.compile(r"((?:\\[a-z]+ ?-?\d* ?)+)\(([^()]*)\)", re.IGNORECASE)
_GENERAL_SWITCH = re.compile(r"""\\\*\s*(?:"[^"]*"|[^\s\\]+)""")
_PARENTHESES = str.maketrans("\x01\x02", "()")


def field_name(instruction: str) -> str:
    return "".join(instruction.split(maxsplit=1)[:1]).upper()


def drawn_text(instruction: str) -> str:
    """What a field without a result shows."""
    name = field_name(instruction)
    arguments = instruction.strip()[len(name) : MAX_INSTRUCTION_CHARS].strip()
    if name == "SYMBOL" and (symbol := _SYMBOL.match(arguments)):
        code = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
        return symbol_text(chr(code), symbol[2] or "")
    if name == "MACROBUTTON":
        return arguments.partition(" ")[2]
    return _equation(_GENERAL_SWITCH.sub("", arguments).strip()) if name == "EQ" else ""


def _equation(text: str) -> str:
    """From the inside out. Parentheses that are settled stand as control characters until the end."""
    while match := _SWITCH.search(text):
        shown = _switch(match[1].lower(), re.split("[,;]", match[2])).replace("(", "\x01").replace(")", "\x02")
        text = text[: match.start()] + shown + text[match.end() :]
    return text.translate(_PARENTHESES)


def _switch(switches: str, arguments: list[str]) -> str:
    grouped = [argument if argument.strip().isalnum() else f"({argument})" for argument in arguments]
    match switches[1]:
        case "f":
            return GAP + "/".join(grouped) + GAP
        case "r":
            return f"{GAP}{superscript(''.join(arguments[:-1]))}√{grouped[-1]}{GAP}"
        case "s":
            return (subscript if "\\do" in switches else superscript)(" ".join(arguments))
        case "o":  # a phonetic guide or a circle, then the text that it is drawn over
            return arguments[-1]
        case "b":
            return f"({','.join(arguments)})"
    return ", ".join(arguments)
