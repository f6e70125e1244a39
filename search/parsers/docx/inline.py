"""What stands in a paragraph's line: runs, symbols, equations, fields and the marks of notes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from search.parsers.docx.styles import RunFormat, Style, Styles
from search.parsers.elements import Element, attribute, by_name, integer, is_on, name_of, value
from search.parsers.ooxml.equations import equation_text
from search.parsers.richtext.documents import PAGE_NUMBER
from search.parsers.richtext.fields import CHECK_BOXES, PAGE_FIELDS, drawn_text, field_name
from search.parsers.typography.runs import GAP, OBJECT_MARK, Run, drop_struck, has_struck_text, mark_powers
from search.parsers.typography.symbol_fonts import symbol_text
from search.parsers.unread import Omission, Unread

MIN_SCRIPT_OFFSET = 2  # points, by which a few characters are raised or lowered to pass for a script
MAX_SCRIPT_CHARS = 8

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DRAWINGS = {"drawing", "pict", "object", "contentPart"}
_NOT_SHOWN = {"del", "moveFrom", "pPr", "sdtPr", "sdtEndPr", "rt"}
_NUMBER_FIELDS = {"AUTONUM", "AUTONUMLGL", "AUTONUMOUT", "LISTNUM"}


def find_shown(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost elements with these names, through content controls, tracked insertions and other wrappers."""
    for child in parent.iterchildren("*"):
        name = name_of(child)
        if name in names:
            yield child
        elif name not in _NOT_SHOWN:
            yield from find_shown(child, *names)


@dataclass
class _Field:
    form: Element | None = None
    instruction: list[str] = field(default_factory=list)
    result_at: int | None = None  # the place of its result's first run


class Line:
    """Reads one paragraph. `note_mark` reads the note that a reference points to, and gives its mark."""

    def __init__(
        self,
        styles: Styles,
        outer: tuple[Style, ...],
        unread: Unread,
        note_mark: Callable[[Element], str],
        *,
        is_margin: bool,
    ) -> None:
        self.styles = styles
        self.outer = outer
        self.unread = unread
        self.note_mark = note_mark
        self.is_margin = is_margin
        self.drawings: list[Element] = []
        self._runs: list[tuple[Run, float]] = []
        self._fields: list[_Field] = []
        self._open_instructions = 0
        self._has_struck_math = False

    def read(self, paragraph: Element) -> list[Run]:
        self._read_children(paragraph)
        if self._has_struck_math or has_struck_text(run for run, _offset in self._runs):
            self.unread.add(Omission.STRUCK)
        shown = [(run, offset) for run, offset in self._runs if not run.struck]
        if all(run.text == OBJECT_MARK or run.text.isspace() for run, _offset in shown):
            return []
        longest, baseline = max(shown, key=lambda pair: len(pair[0].text))
        if len(longest.text) <= MAX_SCRIPT_CHARS:
            baseline = min((offset for _run, offset in shown), key=abs)
        return mark_powers(drop_struck(_shifted(run, offset - baseline) for run, offset in self._runs))

    def _read_children(self, parent: Element) -> None:
        for element in find_shown(parent, "r", "oMath", "oMathPara", "fldSimple", "subDoc"):
            match name_of(element):
                case "r":
                    self._read_run(element)
                case "fldSimple":
                    simple = _Field(instruction=[attribute(element, "instr")], result_at=len(self._runs))
                    self._read_children(element)
                    self._end_field(simple, self._format(element.find("{*}r")))
                case "subDoc":
                    self.unread.add(Omission.LINK)
                case _:
                    if any(self._math_text(run).strip() for run in find_shown(element, "r")):
                        self._add(equation_text(element, self._math_text), RunFormat())

    def _read_run(self, run: Element) -> None:
        properties = by_name(run.find("{*}rPr"))
        look = self.styles.run_format(self.outer, properties)
        bold = is_on(properties.get("b"))
        for element in run.iterchildren("*"):
            name = name_of(element)
            if name == "t":
                self._add(look.drawn(element.text or ""), look, bold)
            elif name == "sym":
                self._add(_symbol(element), look, bold)
            elif name in _CHARACTERS:
                self._add(_CHARACTERS[name], look, bold)
            elif name == "fldChar":
                self._read_field_character(element, look)
            elif name == "instrText" and self._fields:
                self._fields[-1].instruction.append(element.text or "")
            elif look.is_hidden or look.is_struck or self._open_instructions:
                continue
            elif name == "ruby":
                self._read_children(element)
            elif name in ("footnoteReference", "endnoteReference"):
                self._add(self.note_mark(element), RunFormat(), bold=True)  # a mark makes no heading less bold
            elif name == "commentReference":
                self.unread.add(Omission.COMMENT)
            elif name == "pgNum" and self.is_margin:
                self._add(PAGE_NUMBER, RunFormat())
            elif name in _DRAWINGS:
                self.drawings.append(element)
                if name == "object":
                    self._add(OBJECT_MARK, RunFormat())

    def _add(self, text: str, look: RunFormat, bold: bool = False) -> None:
        if text and not (look.is_hidden or self._open_instructions):
            self._runs.append((Run(text, look.side, bold, look.is_struck), look.offset))

    def _format(self, run: Element | None) -> RunFormat:
        """A run in an equation has two `rPr`, of which the last is Word's."""
        return self.styles.run_format(self.outer, by_name(by_name(run).get("rPr")))

    def _math_text(self, run: Element) -> str:
        look = self._format(run)
        if look.is_hidden:
            return ""
        if look.is_struck:
            self._has_struck_math = True
            return GAP
        parts = find_shown(run, "t", "sym")
        return "".join(look.drawn(part.text or "") if name_of(part) == "t" else _symbol(part) for part in parts)

    def _read_field_character(self, character: Element, look: RunFormat) -> None:
        """A field is its instruction, which may hold other fields, and then its result."""
        kind = attribute(character, "fldCharType")
        if kind == "begin":
            self._fields.append(_Field(character.find("{*}ffData")))
            self._open_instructions += 1
        elif self._fields:
            if self._fields[-1].result_at is None:
                self._fields[-1].result_at = len(self._runs)
                self._open_instructions -= 1
            if kind == "end":
                self._end_field(self._fields.pop(), look)

    def _end_field(self, ended: _Field, look: RunFormat) -> None:
        instruction = "".join(ended.instruction)
        name = field_name(instruction)
        if name in PAGE_FIELDS and self.is_margin:
            del self._runs[ended.result_at :]
            self._add(PAGE_NUMBER, look)
        elif ended.result_at == len(self._runs):
            self._add(drawn_text(instruction) or _form_text(ended.form), look)
            if name in _NUMBER_FIELDS and not look.is_hidden:
                self.unread.add(Omission.FIELD)


def _shifted(run: Run, offset: float) -> Run:
    if run.position or abs(offset) < MIN_SCRIPT_OFFSET or len(run.text) > MAX_SCRIPT_CHARS:
        return run
    return run._replace(position=round(offset))


def _symbol(symbol: Element) -> str:
    return symbol_text(chr(int(attribute(symbol, "char") or "20", 16)), attribute(symbol, "font"))


def _form_text(form: Element | None) -> str:
    """The state of a check box, or what is chosen from a list."""
    kinds = by_name(form)
    if "checkBox" in kinds:
        states = by_name(kinds["checkBox"])
        return CHECK_BOXES[is_on(states.get("checked", states.get("default")))]
    if "ddList" in kinds:
        chosen = integer(value(kinds["ddList"], "{*}result") or value(kinds["ddList"], "{*}default"))
        return "".join(map(value, kinds["ddList"].findall("{*}listEntry")[chosen : chosen + 1]))
    return ""
