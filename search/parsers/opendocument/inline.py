"""What stands in a paragraph's line: spans, fields, formulas and the marks of notes and changes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from search.parsers.elements import Element, integer, name_of
from search.parsers.opendocument.drawings import Drawings, is_shape
from search.parsers.opendocument.package import attributes
from search.parsers.opendocument.styles import Look, Styles
from search.parsers.richtext.fields import CHECK_BOXES
from search.parsers.typography.runs import GAP, OBJECT_MARK, Run
from search.parsers.typography.symbol_fonts import symbol_text
from search.parsers.unread import Omission

_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_NOT_SHOWN = {"number", "ruby-text", "script", "event-listeners", "execute-macro"}
_WHITE_SPACE = re.compile("[\t\r\n]")


@dataclass
class Line:
    runs: list[Run] = field(default_factory=list)
    shapes: list[Element] = field(default_factory=list)
    is_hidden: bool = False


class Inline:
    """`note_mark` reads a note, and gives its mark. `page_number` stands for one, in place of the stored number."""

    def __init__(self, part: Element, styles: Styles, drawings: Drawings, note_mark: Callable[[Element], str]) -> None:
        self._styles, self._drawings, self._note_mark = styles, drawings, note_mark
        self.page_number: str | None = None
        self._deletions = {attributes(deletion.getparent()).get("id") for deletion in part.iter("{*}deletion")}
        self._open_deletions: set[str] = set()

    @property
    def is_deleting(self) -> bool:
        """Deleted text is kept apart from the body, or else between two marks in it."""
        return bool(self._open_deletions)

    def mark_change(self, mark: Element) -> None:
        identity = attributes(mark).get("change-id", "")
        if name_of(mark) == "change-start" and identity in self._deletions:
            self._open_deletions.add(identity)
        else:
            self._open_deletions.discard(identity)

    def line(self, paragraph: Element, outer: Look) -> Line:
        if any(attributes(each).get("is-hidden") == "true" for each in paragraph.iter("{*}hidden-paragraph")):
            return Line(is_hidden=True)
        look = self._styles.look("paragraph", attributes(paragraph).get("style-name", ""), outer)
        line = Line()
        self._content(paragraph, look, line)
        line.is_hidden = not line.runs and (look.hidden or self.is_deleting)
        return line

    def _content(self, parent: Element, look: Look, line: Line) -> None:
        self._add(_WHITE_SPACE.sub(" ", parent.text or ""), look, line)
        for element in parent:
            self._element(element, look, line)
            self._add(_WHITE_SPACE.sub(" ", element.tail or ""), look, line)

    def _element(self, element: Element, look: Look, line: Line) -> None:
        name, stated = name_of(element), attributes(element)
        is_shown = not (look.hidden or look.struck or self.is_deleting)
        if name in _CHARACTERS:
            self._add(_CHARACTERS[name], look, line)
        elif name in ("change-start", "change-end"):
            self.mark_change(element)
        elif name in ("page-number", "page-count") and self.page_number is not None:
            self._add(self.page_number, look._replace(font=""), line)
        elif name in ("fieldmark", "fieldmark-start"):
            self._add(_form_value(element), look._replace(font=""), line)
        elif name == "annotation":
            self._drawings.unread.add(Omission.COMMENT, int(is_shown))
        elif name == "note":
            if is_shown:
                line.runs.append(Run(self._note_mark(element), bold=True))  # a mark makes no heading less bold
        elif is_shape(element):
            if is_shown:
                self._shape(element, line)
        elif name not in _NOT_SHOWN and stated.get("is-hidden") != "true" and stated.get("display") != "none":
            self._content(element, self._styles.look("text", stated.get("style-name", ""), look), line)

    def _shape(self, shape: Element, line: Line) -> None:
        if inline := self._drawings.inline_text(shape):
            line.runs.append(Run(GAP + inline + GAP))
            return
        line.shapes.append(shape)
        if shape.find("{*}object-ole") is not None and attributes(shape).get("anchor-type") == "as-char":
            line.runs.append(Run(OBJECT_MARK))

    def _add(self, text: str, look: Look, line: Line) -> None:
        if text and not (look.hidden or self.is_deleting):
            line.runs.append(Run(symbol_text(text, look.font), look.position, look.bold, look.struck))


def _form_value(mark: Element) -> str:
    """The state of a check box, or what is chosen from a list, in a form that came from Word."""
    pairs = [(stated.get("name"), stated.get("value", "")) for stated in map(attributes, mark)]
    if attributes(mark).get("type", "").endswith("FORMCHECKBOX"):
        return CHECK_BOXES[("Checkbox_Checked", "true") in pairs]
    chosen = integer(dict(pairs).get("Dropdown_Selected"))
    return "".join([value for name, value in pairs if name == "Dropdown_ListEntry"][chosen : chosen + 1])
