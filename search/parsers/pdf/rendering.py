"""Draws a page, or a part of it, as pixels."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import raw

from search.parsers.layout.geometry import Box

Pixels = NDArray[np.uint8]  # rows, columns, and red, green and blue


def render(page: pdfium.PdfPage, area: Box, scale: float) -> Pixels:
    """`area` as the file stores it, without annotations, and whichever way up a viewer would turn the page."""
    rotation = page.get_rotation()
    page.set_rotation(0)
    left, _bottom, _right, top = page.get_bbox()
    width, height = max(math.ceil(area.width * scale), 1), max(math.ceil(area.height * scale), 1)
    bitmap = pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR, rev_byteorder=True)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
    matrix = raw.FS_MATRIX(scale, 0, 0, scale, (left - area.left) * scale, (-top - area.top) * scale)
    raw.FPDF_RenderPageBitmapWithMatrix(
        bitmap, page, matrix, raw.FS_RECTF(0, 0, width, height), raw.FPDF_REVERSE_BYTE_ORDER
    )
    pixels: Pixels = bitmap.to_numpy()
    bitmap.close()
    page.set_rotation(rotation)
    return pixels


@contextmanager
def switched_off(objects: Iterable[Any]) -> Iterator[None]:
    """Meanwhile, the page is drawn without these objects."""
    objects = list(objects)
    for item in objects:
        raw.FPDFPageObj_SetIsActive(item, False)
    try:
        yield
    finally:
        for item in objects:
            raw.FPDFPageObj_SetIsActive(item, True)
