"""What PDFium knows of each character on a page. It is asked in bulk, since these calls are most of the parse's time."""

import ctypes
from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np
from pypdfium2 import raw

# Its code, whether the font fails to map it, its text object's address, and its box: left, top, right and bottom
Character = tuple[int, int, int | None, list[float]]


def _by_address(function: Any, result: Any, *more: Any) -> Any:
    """The same function, taking and returning plain numbers for pointers, and keeping the interpreter's lock."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result, ctypes.c_void_p, ctypes.c_int, *more))


_code = _by_address(raw.FPDFText_GetUnicode, ctypes.c_uint)
_is_unmapped = _by_address(raw.FPDFText_HasUnicodeMapError, ctypes.c_int)
_source = _by_address(raw.FPDFText_GetTextObject, ctypes.c_void_p)
_box = _by_address(raw.FPDFText_GetLooseCharBox, ctypes.c_int, ctypes.c_void_p)


def read_characters(text_page: Any) -> Iterator[Character]:
    indexes, pages = range(raw.FPDFText_CountChars(text_page)), repeat(address_of(text_page))
    boxes = np.zeros((len(indexes), 4), np.float32)
    for index, address in enumerate(range(boxes.ctypes.data, boxes.ctypes.data + boxes.nbytes, 4 * boxes.itemsize)):
        _box(next(pages), index, address)
    boxes[:, 1::2] *= -1
    codes, unmapped, sources = (map(function, pages, indexes) for function in (_code, _is_unmapped, _source))
    return zip(codes, unmapped, sources, boxes.tolist(), strict=True)


def address_of(pointer: Any) -> int | None:
    return ctypes.cast(pointer, ctypes.c_void_p).value
