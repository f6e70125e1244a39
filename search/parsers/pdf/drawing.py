"""What a page draws besides text: ruling lines and pictures. Also the layer that each text object is on."""

import ctypes
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from search.parsers.layout.geometry import Box, bounds

MAX_RULE_THICKNESS = 3
MAX_PATH_SEGMENTS = 5000
MAX_PICTURES = 200  # more on one page are taken for the tiles of one


@dataclass
class Drawing:
    rules: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    layers: dict[Hashable, list[Any]] = field(default_factory=dict)  # text objects that are shown or hidden together
    segments: int = 0  # of all its paths


def read_drawing(page: pdfium.PdfPage) -> Drawing:
    drawing = Drawing()
    for item in page.get_objects():
        if item.type == raw.FPDF_PAGEOBJ_TEXT:
            layer = (_optional_content(item.raw), item.container and bytes(item.container.raw))
            drawing.layers.setdefault(layer, []).append(item.raw)
        elif item.type == raw.FPDF_PAGEOBJ_PATH:
            drawing.segments += raw.FPDFPath_CountSegments(item.raw)
            drawing.rules += _rules(item)
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = _to_page(item).on_rect(0, 0, 1, 1)
            drawing.pictures.append(Box(left, -top, right, -bottom))
    drawing.pictures = _merge_tiles(drawing.pictures)
    return drawing


def sheet_of(page: pdfium.PdfPage) -> Box:
    left, bottom, right, top = page.get_bbox()
    return Box(left, -top, right, -bottom)


def _optional_content(source: Any) -> tuple[bytes, ...]:
    """The names of the optional content groups that the object belongs to, which viewers call layers."""
    names = []
    for index in range(raw.FPDFPageObj_CountMarks(source)):
        mark = raw.FPDFPageObj_GetMark(source, index)
        name, length = (ctypes.c_ushort * 256)(), ctypes.c_ulong()
        raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), length)
        if name[:3] == [*b"OC", 0]:
            named = raw.FPDFPageObjMark_GetParamStringValue(mark, b"Name", name, ctypes.sizeof(name), length)
            names.append(bytes(name if named else mark))
    return tuple(names)


def _merge_tiles(pictures: list[Box]) -> list[Box]:
    """Scanners store a page as strips, or as a background with pieces on top."""
    if len(pictures) > MAX_PICTURES:
        return [bounds(pictures)]
    merged: list[Box] = []
    for picture in pictures:
        while touching := [other for other in merged if other.overlaps(picture.grown(1))]:
            merged = [other for other in merged if other not in touching]
            picture = bounds([picture, *touching])
        merged.append(picture)
    return merged


def _rules(path: Any) -> Iterator[Box]:
    """Level and upright lines, whether stroked or drawn as thin rectangles. Shading is no rule."""
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path.raw, fill, stroke)
    for points in _outlines(path):
        for piece in pairwise(points) if stroke.value else [points]:
            xs, ys = [x for x, _ in piece], [-y for _, y in piece]
            box = Box(min(xs), min(ys), max(xs), max(ys))
            thickness, length = sorted((box.width, box.height))
            if thickness < MAX_RULE_THICKNESS and length > min(thickness * 2 + 1, MAX_RULE_THICKNESS):
                yield box


def _outlines(path: Any) -> list[list[tuple[float, float]]]:
    """The corners of each run of straight segments in a path."""
    count = raw.FPDFPath_CountSegments(path.raw)
    if count > MAX_PATH_SEGMENTS:
        return []
    matrix = _to_page(path)
    x, y = ctypes.c_float(), ctypes.c_float()
    outlines: list[list[tuple[float, float]]] = []
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path.raw, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return [points for points in outlines if len(points) > 1]


def _to_page(item: Any) -> pdfium.PdfMatrix:
    matrix, container = item.get_matrix(), item.container
    while container is not None:
        matrix, container = matrix.multiply(container.get_matrix()), container.container
    return matrix
