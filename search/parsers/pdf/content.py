"""Reads a page's words and ruling lines from PDFium, turned so that most of the text runs from left to right."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from search.parsers.pdf.geometry import Box, Style, Text

MAX_RULE_THICKNESS = 3
MAX_PATH_SEGMENTS = 5000
LINE_END_HYPHENS = (0x02, 0xFFFE)  # PDFium's marks

_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b|-mediital|cmb[x\d]|sfbx", re.IGNORECASE)
_ITALIC = re.compile(rb"ital|oblique|-it\b|cmti", re.IGNORECASE)
_MONOSPACE = re.compile(rb"courier|mono(?!type)|consol|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)
_ACCENTS = dict(zip("´¨ˆ˜¸ˇ", "\u0301\u0308\u0302\u0303\u0327\u030c", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([a-zA-Zı])")
_RADICAL = re.compile("[\u2f00-\u2fdf]")


@dataclass
class Content:
    top: float
    bottom: float
    words: list[Text]
    rules: list[Box]


def read_page(page: pdfium.PdfPage) -> Content:
    text_page = page.get_textpage()
    runs = list(_runs(text_page.raw))
    text_page.close()
    angles = Counter(angle for _, angle in runs if angle % 90 == 0)
    main = max(angles, key=angles.__getitem__, default=0)
    # Slanted text is a watermark or part of a drawing.
    words = [word for word, angle in runs if angle % 90 == 0 or not angles]
    for order, (word, angle) in enumerate(runs):
        word.order, word.sideways, word.text = order, angle != main, _repair(word.text)
    rules = list(_rules(page)) if words else []
    left, bottom, right, top = page.get_bbox()
    sheet = Box(left, -top, right, -bottom)
    for _ in range(main // 90):
        for box in (*words, *rules, sheet):
            box.left, box.top, box.right, box.bottom = -box.bottom, box.left, -box.top, box.right
    return Content(sheet.top, sheet.bottom, words, rules)


def _runs(text_page: Any) -> Iterator[tuple[Text, int]]:
    """Each run of adjoining characters in one style, with its angle."""
    styles: dict[bytes, tuple[Style, int]] = {}
    rect = raw.FS_RECTF()
    word: Text | None = None
    word_angle, spaced = 0, True
    for index in range(raw.FPDFText_CountChars(text_page)):
        code = raw.FPDFText_GetUnicode(text_page, index)
        char = "-" if code in LINE_END_HYPHENS or code == 0xAD else chr(min(code, 0x10FFFF))
        if char.isspace():
            spaced = spaced or char not in "\r\n"
            continue
        if char < " ":
            continue
        source = raw.FPDFText_GetTextObject(text_page, index)
        if (key := bytes(source)) not in styles:
            styles[key] = _style(text_page, index, source)
        style, angle = styles[key]
        raw.FPDFText_GetLooseCharBox(text_page, index, rect)
        left, top, right, bottom = rect.left, -rect.top, rect.right, -rect.bottom
        if word and not spaced and style == word.style and angle == word_angle:
            across, down = max(left - word.right, word.left - right), max(top - word.bottom, word.top - bottom)
            along, aside = (down, across) if angle % 180 == 90 else (across, down)
            if along < style.size * 0.2 and aside < -style.size * 0.5:
                word.text += char
                word.left, word.top = min(word.left, left), min(word.top, top)
                word.right, word.bottom = max(word.right, right), max(word.bottom, bottom)
                continue
        if word:
            yield word, word_angle
        word, word_angle, spaced = Text(left, top, right, bottom, char, style, 0, spaced), angle, False
    if word:
        yield word, word_angle


def _style(text_page: Any, index: int, source: Any) -> tuple[Style, int]:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    size = raw.FPDFText_GetFontSize(text_page, index) * scale
    buffer = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(text_page, index, buffer, len(buffer), None)
    font = buffer.value
    outlined = raw.FPDFTextObj_GetTextRenderMode(source) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    style = Style(
        max(round(abs(size) * 2) / 2, 1),
        outlined or bool(_BOLD.search(font)),
        bool(_ITALIC.search(font)),
        bool(_MONOSPACE.search(font)),
    )
    angle = math.degrees(math.atan2(matrix.b, matrix.a)) + (180 if size < 0 else 0)
    return style, round(angle / 15) * 15 % 360


def _repair(text: str) -> str:
    """Join surrogate pairs and TeX's separate accents, and replace radicals by the characters that they look like."""
    if text.isascii():
        return text
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    text = _LOOSE_ACCENT.sub(lambda match: match[2].replace("ı", "i") + _ACCENTS[match[1]], text)
    return unicodedata.normalize("NFC", _RADICAL.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text))


def _rules(page: pdfium.PdfPage) -> Iterator[Box]:
    """Level and upright lines, whether stroked or drawn as thin rectangles. Shading is no rule."""
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    for path in page.get_objects(filter=[raw.FPDF_PAGEOBJ_PATH]):
        raw.FPDFPath_GetDrawMode(path.raw, fill, stroke)
        for points in _outlines(path):
            for piece in pairwise(points) if stroke.value else [points]:
                xs, ys = [x for x, _ in piece], [-y for _, y in piece]
                box = Box(min(xs), min(ys), max(xs), max(ys))
                if min(box.width, box.bottom - box.top) < MAX_RULE_THICKNESS < max(box.width, box.bottom - box.top):
                    yield box


def _outlines(path: Any) -> list[list[tuple[float, float]]]:
    """The corners of each run of straight segments in a path."""
    count = raw.FPDFPath_CountSegments(path.raw)
    if count > MAX_PATH_SEGMENTS:
        return []
    matrix, container = path.get_matrix(), path.container
    while container is not None:
        matrix, container = matrix.multiply(container.get_matrix()), container.container
    x, y = ctypes.c_float(), ctypes.c_float()
    outlines: list[list[tuple[float, float]]] = []
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path.raw, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return [points for points in outlines if len(points) > 1]
