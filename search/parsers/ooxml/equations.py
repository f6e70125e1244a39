"""Office Math (OMML) written on one line: `1 3/4`, `(a+b)/2`, `10⁻⁶`, `√(x²+1)`."""

import re
import unicodedata
from collections.abc import Callable

from search.parsers.elements import Element, by_name, is_on, name_of, value
from search.parsers.typography.runs import GAP, close_gaps
from search.parsers.typography.superscripts import subscript, superscript

_MATH_LETTERS = re.compile("[ℎ\U0001d400-\U0001d7ff]+")  # the italic and bold alphabets that slides store
_INTEGER = re.compile(r"[+\-−]?[0-9]+")
_TERM = re.compile(r"(?:√?[0-9]+(?:[.,][0-9]+)*|√?[^\W\d_]+|\([^()]*\))[⁰¹²³⁴-⁹⁻₀-₉]*")
_SCRIPTED = ("sSub", "sSup", "sSubSup", "limLow", "limUpp")
_STRIKES = ("strikeH", "strikeBLTR", "strikeTLBR")


def equation_text(equation: Element, run_text: Callable[[Element], str]) -> str:
    """`run_text` gives what a run shows, since Word and PowerPoint format theirs differently."""
    text = GAP + _Writer(run_text).sequence(equation) + GAP
    return _MATH_LETTERS.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), text)


class _Writer:
    def __init__(self, run_text: Callable[[Element], str]) -> None:
        self.run_text = run_text

    def sequence(self, parent: Element | None) -> str:
        pieces = [""]
        for element in parent.iterchildren("*") if parent is not None else ():
            text = self.construct(element)
            if name_of(element) == "f" and pieces[-1].rstrip().endswith(("/", "÷")):
                text = f"({text})"
            if text:
                pieces.append(text)
        return "".join(pieces)

    def construct(self, element: Element) -> str:
        name = name_of(element)
        if name == "r":
            return self.run_text(element)
        if name in ("del", "moveFrom") or name.endswith("Pr"):
            return ""
        children = by_name(element)
        settings = by_name(children.get(f"{name}Pr"))

        def argument(name: str) -> str:
            return "" if is_on(settings.get(f"{name}Hide")) else close_gaps(self.sequence(children.get(name))).strip()

        def sign(name: str, default: str) -> str:
            return value(settings[name]) if name in settings else default

        def scripts(lower: str = "sub", upper: str = "sup") -> str:
            return _script(argument(lower), "_") + _script(argument(upper), "^")

        def cells(parent: Element, separator: str) -> str:
            return separator.join(close_gaps(self.sequence(cell)) for cell in parent.iterchildren("{*}e"))

        match name:
            case "f" if sign("type", "bar") == "noBar":
                return f"{GAP}{argument('num')}; {argument('den')}{GAP}"
            case "f":
                return f"{GAP}{_term(argument('num'))}/{_term(argument('den'))}{GAP}"
            case "rad":
                return f"{GAP}{_script(argument('deg'), '^')}√{_term(argument('e'))}{GAP}"
            case _ if name in _SCRIPTED:
                is_compound = not {"f", "sSup", "rad"}.isdisjoint(by_name(children.get("e")))
                base = f"({argument('e')})" if is_compound else argument("e")
                marks = scripts("lim" if name == "limLow" else "sub", "lim" if name == "limUpp" else "sup")
                return base + marks + (GAP if marks[-1:].isalpha() or marks[-1:].isdecimal() else "")
            case "sPre":
                return GAP + scripts() + argument("e")
            case "nary":
                return f"{GAP}{sign('chr', '∫')}{scripts()} {argument('e')}"
            case "func":
                operand = argument("e")
                return f"{GAP}{argument('fName')}{'' if operand.startswith('(') else ' '}{operand}{GAP}"
            case "d":
                return sign("begChr", "(") + cells(element, sign("sepChr", "|")) + sign("endChr", ")")
            case "acc":
                return _term(argument("e")) + sign("chr", "\N{COMBINING CIRCUMFLEX ACCENT}")
            case "bar" if sign("pos", "bot") == "top":
                return "".join(f"{character}\N{COMBINING OVERLINE}" for character in argument("e"))
            case "m":
                return GAP + "; ".join(cells(row, ", ") for row in element.iterchildren("{*}mr")) + GAP
            case "eqArr":
                return GAP + cells(element, "; ").replace("&", "") + GAP  # & marks where the lines align
            case "oMathPara":
                return "\n".join(map(self.sequence, element.iterchildren("{*}oMath")))
            case "phant" if "show" in settings and not is_on(settings["show"]):
                return ""
            case "borderBox" if any(is_on(settings.get(strike)) for strike in _STRIKES):
                return GAP
        return self.sequence(element)


def _term(text: str) -> str:
    return text if _TERM.fullmatch(text) else f"({text})"


def _script(text: str, sign: str) -> str:
    if not text.strip("′″'°*"):
        return text
    if _INTEGER.fullmatch(text):
        return superscript(text) if sign == "^" else subscript(text)
    return f"{sign}{text if text.isalpha() or len(text) == 1 else f'({text})'}"
