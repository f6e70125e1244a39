"""The text of an RTF file, as Word shows it."""

import contextlib
from dataclasses import replace

from search.core.blocks import Block
from search.parsers.richtext.documents import PAGE_NUMBER, Document
from search.parsers.richtext.fields import CHECK_BOXES, NOT_CHOSEN, PAGE_FIELDS, drawn_text, field_name
from search.parsers.richtext.paragraphs import Paragraph, number_label
from search.parsers.richtext.stories import CellLayout, RowLayout, Story
from search.parsers.rtf.header import Font, Header, Style, outline_level
from search.parsers.rtf.syntax import Group, Word
from search.parsers.typography.runs import MIN_RAISE, OBJECT_MARK, Run, shown_run
from search.parsers.typography.symbol_fonts import is_symbol_font, symbol_text
from search.parsers.unread import Omission, Unread

State = dict[str, int]  # the control words in force, which end with their group

_CHARACTERS = {"tab": "\t", "line": "\n", "~": " ", "_": "-", "emdash": "—", "endash": "–", "bullet": "•"}
_CHARACTERS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_CHARACTERS |= dict.fromkeys("emspace enspace qmspace page column pmartabql pmartabqc pmartabqr".split(), " ")
_HIDING, _STRIKING = ("v", "deleted", "mvfrom"), ("strike", "striked")
_CHARACTER_WORDS = frozenset({*_HIDING, *_STRIKING, "b", "f", "position", "wide_font", "dbch"})
_PARAGRAPH_WORDS = frozenset({"s", "outlinelevel", "ls", "ilvl", "intbl", "itap"})
_POSITIONS = {"super": 1, "sub": -1, "nosupersub": 0}
_ROW_WORDS = frozenset({"trowd", "trleft", "trhdr", "clmrg", "clvmrg", "cellx", "row", "nestrow"})
_MARGINS = frozenset(f"{margin}{pages}" for margin in ("header", "footer") for pages in ("", "l", "r", "f"))
_NOT_SHOWN = frozenset(
    "colortbl filetbl fonttbl ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn info listoverridetable listtable "
    "nonesttables nonshppict pn revtbl shprslt stylesheet tc txe xe".split()
)
_SHOWN = frozenset({"do", "nesttableprops", "shpgrp", "shpinst", "shppict", "ud"})  # although they are optional


class Reader:
    """Reads one story."""

    def __init__(self, header: Header, document: Document, unread: Unread, *, in_margin: bool = False) -> None:
        self._header, self._document, self._unread, self._in_margin = header, document, unread, in_margin
        self._story, self._paragraph = Story(), Paragraph()
        self._rows = {False: RowLayout(), True: RowLayout()}  # by whether the table is nested
        self._cell = CellLayout()
        self._skip = 0  # the characters that stand in for the last Unicode one
        self._last: State = {}

    def read(self, group: Group, state: State | None = None) -> list[Block]:
        self._walk(group, {"uc": (state or {}).get("uc", 1)})
        if self._paragraph.runs or self._paragraph.anchored:
            self._end_paragraph(self._last, _depth(self._last))
        return self._story.blocks()

    def _inner(self, group: Group, state: State, *, in_margin: bool = False) -> list[Block]:
        return Reader(self._header, self._document, self._unread, in_margin=in_margin or self._in_margin).read(
            group, state
        )

    def _text_of(self, group: Group, state: State) -> str:
        reader = Reader(self._header, self._document, self._unread)
        reader._walk(group, state)
        return reader._paragraph.text

    def _walk(self, group: Group, outer: State) -> None:
        state = dict(outer)
        for item in group.items:
            if isinstance(item, Word):
                self._word(item, state)
            elif isinstance(item, bytes):
                self._bytes(item, state)
            else:
                self._skip = 0
                self._group(item, state)
        self._skip = 0

    def _group(self, group: Group, state: State) -> None:
        name = group.name
        if name in ("listtext", "pntext"):
            self._paragraph.label = number_label(self._text_of(group, {"uc": state["uc"]}))
        elif name in _MARGINS:
            if self._header.shows_margins.get(name[-1], True):
                self._document.add_margin(self._inner(group, state, in_margin=True))
        elif name in ("footnote", "field", "pict", "object", "shp", "mmath") and _is_hidden(state):
            return
        elif name == "footnote":
            self._paragraph.runs.append(Run(self._document.add_note(self._inner(group, state)), bold=True))
        elif name in ("shptxt", "dptxbxtext"):
            self._paragraph.anchored += self._inner(group, state)
        elif name == "field":
            self._field(group, state)
        elif name == "sp":
            self._shape_property(group, state)
        elif name == "pict":
            self._picture(group)
        elif name in ("object", "mmath", "NeXTGraphic"):
            self._unread.add(Omission.OBJECT)
            self._paragraph.runs.append(Run(OBJECT_MARK))
        elif name == "annotation":
            self._unread.add(Omission.COMMENT)
        elif name == "upr":
            self._walk(group.find("ud"), state)
        elif name == "nesttableprops":
            self._walk(group, state | {"nesttableprops": 1})
        elif name in _SHOWN or not (group.is_optional or name in _NOT_SHOWN):
            self._walk(group, state)

    def _word(self, word: Word, state: State) -> None:
        name, value = word
        if name in _CHARACTER_WORDS or name in _PARAGRAPH_WORDS or name == "uc":
            state[name] = value
            if name == "f":
                state["dbch"] = 0
        elif name == "u":
            self._add(chr(value & 0xFFFF), state)
            self._skip = max(state["uc"], 0)
        elif name in ("loch", "hich", "ltrch", "rtlch"):
            state["dbch"] = 0
        elif name == "af" and state.get("dbch"):
            state["wide_font"] = value
        elif name in ("plain", "pard"):
            for key in _CHARACTER_WORDS if name == "plain" else _PARAGRAPH_WORDS:
                state.pop(key, None)
        elif name in _POSITIONS:
            state["position"] = _POSITIONS[name] if value else 0
        elif name in ("up", "dn"):
            if value >= MIN_RAISE or value in (0, 1):  # without a value, it moves the text by six
                state["position"] = value if name == "up" else -value
        elif name in _CHARACTERS:
            if self._skip:
                self._skip -= 1
            else:
                self._add(_CHARACTERS[name], state)
        elif name == "chpgn" and self._in_margin:
            self._add(PAGE_NUMBER, state)
        elif name in ("par", "sect", "\n", "\r"):
            self._end_paragraph(state, _depth(state))
        elif name in ("cell", "nestcell"):
            depth = 1 if name == "cell" else max(_depth(state), 2)
            self._end_paragraph(state, depth)
            self._story.end_cell(depth)
        elif name in _ROW_WORDS:
            self._row_word(word, state)

    def _row_word(self, word: Word, state: State) -> None:
        is_nested = "nesttableprops" in state
        row = self._rows[is_nested]
        match word.name:
            case "trowd":
                self._rows[is_nested], self._cell = RowLayout(), CellLayout()
            case "trleft":
                row.left = word.value
            case "trhdr":
                row.is_header = bool(word.value)
            case "clmrg":
                self._cell.merged_left = True
            case "clvmrg":
                self._cell.merged_up = True
            case "cellx":
                row.cells.append(replace(self._cell, right=word.value))
                self._cell = CellLayout()
            case _:
                self._story.end_row(row, 1 if word.name == "row" else max(_depth(state), 2))

    def _bytes(self, data: bytes, state: State) -> None:
        data, self._skip = data[self._skip :], max(self._skip - len(data), 0)
        if data:
            self._add(data.decode(self._font(state).codec, "replace"), state)

    def _font(self, state: State) -> Font:
        fonts = self._header.fonts
        wide = fonts.get(state.get("wide_font", -1)) if state.get("dbch") else None
        return wide or fonts.get(state.get("f", self._header.default_font)) or Font("", self._header.codec)

    def _add(self, text: str, state: State) -> None:
        if any(map(state.get, _HIDING)):
            return
        self._document.count_text(text)
        if is_symbol_font(font := self._font(state).name):
            text = symbol_text(text, font)
        self._paragraph.runs.append(
            Run(text, state.get("position", 0), bool(state.get("b")), any(map(state.get, _STRIKING)))
        )
        self._last = state

    def _end_paragraph(self, state: State, depth: int) -> None:
        paragraph, self._paragraph = self._paragraph, Paragraph()
        style = self._header.styles.get(state.get("s", 0), Style())
        paragraph.style = style.name
        paragraph.outline_level = outline_level(state) if "outlinelevel" in state else style.outline_level
        if numbering := self._header.lists.get(state.get("ls", -1)):
            counted = numbering.next_label(state.get("ilvl", 0))
            paragraph.label = counted if paragraph.label is None else paragraph.label
        if paragraph.label and depth and not paragraph.runs:
            self._story.add([Block("text", paragraph.label)], depth)  # a column that numbers the rows
        paragraph.runs = [shown_run(paragraph.runs, self._unread)]
        self._story.add(self._document.paragraph_blocks(paragraph), depth)

    def _field(self, field: Group, state: State) -> None:
        code, result = field.find("fldinst"), field.find("fldrslt")
        instruction = self._text_of(code, {"uc": state["uc"]})
        name = field_name(instruction)
        if name in PAGE_FIELDS and self._in_margin:
            self._add(PAGE_NUMBER, state)
        elif name in ("FORMCHECKBOX", "FORMDROPDOWN") and (form := _form(code)):
            self._add(self._choice(form, name), state)
        elif drawn := drawn_text(instruction):
            self._add(drawn, state)
        else:
            self._walk(result, state)

    def _choice(self, form: Group, name: str) -> str:
        chosen = form.words.get("ffres", NOT_CHOSEN)
        chosen = form.words.get("ffdefres", 0) if chosen == NOT_CHOSEN else chosen
        if name == "FORMCHECKBOX":
            return CHECK_BOXES[bool(chosen)]
        return "".join(map(self._header.text, list(form.groups("ffl"))[chosen : chosen + 1]))

    def _shape_property(self, group: Group, state: State) -> None:
        name, value = group.find("sn").data.strip(), group.find("sv")
        if name == b"gtextUNICODE":  # WordArt
            self._paragraph.anchored += self._inner(value, state)
        elif name == b"pib":
            self._picture(value.find("pict"))

    def _picture(self, picture: Group) -> None:
        if any(picture.words.get(f"piccrop{side}", 0) > 0 for side in "ltrb"):  # the file keeps what was cut off
            self._unread.add(Omission.CROPPED)
            return
        data = picture.data
        if "bin" not in picture.words:
            with contextlib.suppress(ValueError):
                data = bytes.fromhex(data.replace(b" ", b"").decode())
        if data:
            self._paragraph.anchored += self._document.pictures.read(data)


def _form(group: Group) -> Group | None:
    """A form field's settings, which are some way inside its instruction."""
    return group if "fftype" in group.words else next(filter(None, map(_form, group.groups())), None)


def _is_hidden(state: State) -> bool:
    return any(map(state.get, _HIDING + _STRIKING))


def _depth(state: State) -> int:
    return state.get("itap") or int("intbl" in state)
