"""Reads a page's characters from PDFium, each with its place and the pen that draws it."""

import ctypes
import math
import re
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from search.parsers.layout.geometry import Box, Style
from search.parsers.typography.superscripts import superscript
from search.parsers.typography.symbol_fonts import symbol_text

UNKNOWN = "\ufffd"  # a glyph that its font maps to no character

_BOLD = re.compile(r"bold|black|heavy|demi|-medi\b|-mediital|cmb[x\d]|sfbx", re.IGNORECASE)
_ITALIC = re.compile(r"ital|oblique|-it\b|cmti", re.IGNORECASE)
_MONOSPACE = re.compile(r"courier|mono(?!type)|consol|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)
_SYMBOL = re.compile(r"(?:^|\+)(?:(?:Open)?Symbol(?:MT|PS)?\b|StandardSym)")
_DINGBATS = re.compile(r"W(?:ing|eb)dings(?:[ -]?([23]))?")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")
_LIST_BULLETS = "\uf06c\uf06e\uf06f\uf071\uf075\uf076\uf0a7\uf0a8\uf0b7\uf0d8\uf0e0\uf0e8\uf0fc"  # of Office's lists


@dataclass(slots=True, eq=False)
class Pen:
    """How one text object draws its glyphs."""

    source: Any  # PDFium's object
    font: str
    style: Style
    angle: int  # anticlockwise, in degrees
    baseline: float  # once the text is turned upright
    colour: tuple[int, ...]  # red, green, blue and opacity
    invisible: bool


@dataclass(slots=True, eq=False)
class Glyph(Box):
    text: str
    pen: Pen
    spaced: bool  # from the glyph before it
    struck: bool = False


def read_glyphs(page: pdfium.PdfPage) -> list[Glyph]:
    owner = page.get_textpage()
    text_page = owner.raw
    glyphs: list[Glyph] = []
    pens: dict[bytes, Pen] = {}
    rect = raw.FS_RECTF()
    spaced = starts_line = True
    for index in range(raw.FPDFText_CountChars(text_page)):
        char = chr(min(raw.FPDFText_GetUnicode(text_page, index), 0x10FFFF))
        unmapped = raw.FPDFText_HasUnicodeMapError(text_page, index) == 1
        if char == " " or (char.isspace() and not unmapped):
            starts_line = starts_line or char == "\n"
            spaced = spaced or char not in "\r\n"
            continue
        source = raw.FPDFText_GetTextObject(text_page, index)
        if (key := bytes(source)) not in pens:
            pens[key] = _pen(text_page, index, source)
        pen = pens[key]
        if char == "\xad" or (char in "\x02\ufffe" and raw.FPDFText_IsHyphen(text_page, index)):
            char = "-"
        elif unmapped or not " " < char <= "~" or "Sym" in pen.font:
            char = _shown(char, pen.font, unmapped, starts_line)
        elif char.isdigit() and not pen.angle and _is_superior(text_page, index, pen.baseline):
            char = superscript(char)
        raw.FPDFText_GetLooseCharBox(text_page, index, rect)
        glyphs.append(Glyph(rect.left, -rect.top, rect.right, -rect.bottom, char, pen, spaced))
        spaced = starts_line = False
    owner.close()
    return glyphs


def _shown(char: str, font: str, unmapped: bool, starts_line: bool) -> str:
    """The character that the page shows, where the file stores only its place in a font."""
    if starts_line and char in _LIST_BULLETS:
        return "•"
    if _SYMBOL.search(font) and (unmapped or (char.isascii() and char.isalpha())):
        char, unmapped = symbol_text(char, "Symbol"), False
    elif (dingbats := _DINGBATS.search(font)) and (unmapped or _PRIVATE_USE.match(char)):
        char, unmapped = symbol_text(char, f"{dingbats[0][:9].rstrip(' -')} {dingbats[1] or ''}"), False
    elif _PRIVATE_USE.match(char):  # Symbol and its stand-ins go by many names, and by none
        char = symbol_text(char, "Wingdings" if "\uf0fb" <= char <= "\uf0fe" else "Symbol")
    is_type3_text = not font and char.isascii()  # TeX's bitmap fonts map nothing, and keep to ASCII
    if char < " " or _PRIVATE_USE.match(char) or (unmapped and not is_type3_text):
        return UNKNOWN
    return char


def _is_superior(text_page: Any, index: int, baseline: float) -> bool:
    """Whether the digit is one that its font draws small and high, for a power or a numerator."""
    left, right, bottom, top = ctypes.c_double(), ctypes.c_double(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharBox(text_page, index, left, right, bottom, top)
    height = top.value - bottom.value
    return height / 2 < bottom.value + baseline < height * 2


def _pen(text_page: Any, index: int, source: Any) -> Pen:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    size = raw.FPDFText_GetFontSize(text_page, index) * scale
    buffer = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(text_page, index, buffer, len(buffer), None)
    font = buffer.value.decode("latin-1")
    mode = raw.FPDFTextObj_GetTextRenderMode(source)
    style = Style(
        max(round(abs(size) * 2) / 2, 1),
        mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE or bool(_BOLD.search(font)),
        bool(_ITALIC.search(font)),
        bool(_MONOSPACE.search(font)),
    )
    degrees = math.degrees(math.atan2(matrix.b, matrix.a)) + (180 if size < 0 else 0)
    angle = round(degrees / 15) * 15 % 360
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(text_page, index, x, y)
    baseline = (-y.value, x.value, y.value, -x.value)[angle // 90]
    channels = [ctypes.c_uint(start) for start in (0, 0, 0, 255)]
    stroked = mode == raw.FPDF_TEXTRENDERMODE_STROKE
    (raw.FPDFText_GetStrokeColor if stroked else raw.FPDFText_GetFillColor)(text_page, index, *channels)
    colour = tuple(channel.value for channel in channels)
    return Pen(source, font, style, angle, baseline, colour, mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or not colour[3])
