"""What an OpenDocument spreadsheet's styles say about its text: fonts, hidden sheets and the parts of dates."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from search.parsers.elements import Element, name_of
from search.parsers.opendocument.styles import BOLD, side_of
from search.parsers.spreadsheets.workbooks import Font

OFFICE, TABLE, TEXT, DRAW, STYLE, NUMBER, FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "drawing", "style", "datastyle", "xsl-fo-compatible")
)
MAX_INHERITANCE = 20

_PLAIN = Font()
# The short and the long form of each part of a date, as a number format writes them.
_DATE_CODES = {
    "year": ("yy", "yyyy"),
    "month": ("m", "mm"),
    "day": ("d", "dd"),
    "day-of-week": ("ddd", "dddd"),
    "hours": ("h", "hh"),
    "minutes": ("m", "mm"),
    "seconds": ("s", "ss"),
    "am-pm": ("AM/PM", "AM/PM"),
}


class Styles:
    def __init__(self) -> None:
        self._styles: dict[str, Element] = {}
        self._number_styles: dict[str, Element] = {}
        self.font = cache(self._font)
        self.date_format = cache(self._date_format)
        self.lacks_minus = cache(self._lacks_minus)

    def add(self, parent: Element) -> None:
        self._styles |= {style.get(STYLE + "name", ""): style for style in parent.iter(STYLE + "style")}
        self._number_styles |= {name: one for one in parent.iter(NUMBER + "*") if (name := one.get(STYLE + "name"))}

    def hides_sheet(self, name: str) -> bool:
        return name in self._styles and any(one.get(TABLE + "display") == "false" for one in self._styles[name])

    def _lineage(self, name: str) -> Iterator[Element]:
        for _generation in range(MAX_INHERITANCE):
            if not name or name not in self._styles:
                return
            yield self._styles[name]
            name = self._styles[name].get(STYLE + "parent-style-name", "")

    def _font(self, name: str, font: Font = _PLAIN) -> Font:
        for style in reversed(list(self._lineage(name))):
            for properties in style.iterchildren(STYLE + "text-properties"):
                if face := properties.get(STYLE + "font-name"):
                    font = replace(font, name=face.rstrip("0123456789"))
                if weight := properties.get(FO + "font-weight"):
                    font = replace(font, is_bold=weight in BOLD)
                if line := properties.get(STYLE + "text-line-through-style") or properties.get(
                    STYLE + "text-line-through-type"
                ):
                    font = replace(font, is_struck=line != "none")
                if position := properties.get(STYLE + "text-position", "").split():
                    font = replace(font, position=side_of(*position[:2]))
        return font

    def _number_style(self, name: str) -> Element | None:
        names = (style.get(STYLE + "data-style-name") for style in self._lineage(name))
        return self._number_styles.get(next(filter(None, names), ""))

    def _mapped(self, style: Element) -> list[Element]:
        """The styles that it turns to under conditions. Its own content is for the remaining case."""
        names = (one.get(STYLE + "apply-style-name", "") for one in style.iterchildren(STYLE + "map"))
        return [self._number_styles[name] for name in names if name in self._number_styles]

    def _date_format(self, name: str) -> str:
        if (style := self._number_style(name)) is None:
            return ""
        return "".join(map(_date_code, (*self._mapped(style), style)[0]))

    def _lacks_minus(self, name: str) -> bool:
        """Whether a negative number differs from a positive one by its colour alone."""
        if (style := self._number_style(name)) is None or not (mapped := self._mapped(style)):
            return False
        conditions = [one.get(STYLE + "condition", "") for one in style.iterchildren(STYLE + "map")]
        if not conditions[0].startswith("value()>"):
            return False
        negative = mapped[1] if len(mapped) > 1 and conditions[1].startswith("value()<") else style
        is_number = negative.find(NUMBER + "number") is not None
        return is_number and set("".join(negative.itertext())) <= {*"".join(mapped[0].itertext()), " "}


def _date_code(part: Element) -> str:
    if name_of(part) == "text":
        return "".join(f"\\{character}" for character in part.text or "")
    code = _DATE_CODES.get(name_of(part), ("", ""))[part.get(NUMBER + "style") == "long"]
    return f"mm{code}" if part.get(NUMBER + "textual") == "true" else code
