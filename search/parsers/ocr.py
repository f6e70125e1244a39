"""Text recognition: a picture of a page becomes placed lines, which are then laid out like a PDF's own."""

import math
import signal
from functools import cache
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import limits
from search.parsers.layout.geometry import Page, Style, Text, to_spans
from search.parsers.layout.line_numbers import drop_line_numbers

SIDE = 1400  # pixels, of a square with a page's area: A4 at 145 dots an inch
LONGEST_SIDE = 8000
_BODY = 10  # the size, in points, that the usual line is taken to have
_HEADING = 1.4  # times as high as that. Anything less may be the engine's noise
_SURE, _LEGIBLE = 0.9, 0.6
_MIN_LINE = 4  # times as long as it is high. Anything shorter that cannot be read may be a mark or a drawing


class _Line(NamedTuple):
    corners: list[complex]  # clockwise from the top left
    text: str
    confidence: float

    @property
    def along(self) -> complex:
        return self.corners[1] - self.corners[0]

    @property
    def height(self) -> float:
        return abs(self.corners[3] - self.corners[0])


class Reading(NamedTuple):
    page: Page
    is_complete: bool  # or else the engine saw lines that it could not read


def admit(pages: int) -> None:
    if pages > limits.MAX_SCANS:
        raise Problem(
            _("The file has more than the limit of %(limit)s scanned pages. Split it into smaller files."),
            limit=limits.MAX_SCANS,
        )


def illegible() -> Problem:
    return Problem(_("The file's text is a picture that could not be read. Scan it again, more sharply."))


def restart_timer() -> None:
    """Each picture has the limit on time to itself."""
    if signal.getitimer(signal.ITIMER_REAL)[0]:
        signal.alarm(limits.MAX_SECONDS)


def read(image: Image, number: int) -> Reading:
    """The page may be skewed, on its side or upside down."""
    restart_timer()
    tries = []
    for angle in (0, 180, 90, 270):
        turned = image.rotate(angle, expand=True)
        lines = _recognise_lines(turned)
        sure = [line for line in lines if line.confidence > _SURE and abs(line.along) > line.height]
        tries.append((sum(len(line.text) for line in sure), lines, turned.height))
        if 4 * sum(abs(line.along) for line in sure) >= 3 * sum(max(abs(line.along), line.height) for line in lines):
            break
    _count, lines, height = max(tries, key=lambda attempt: attempt[0])
    legible = [line for line in lines if line.confidence > _LEGIBLE and line.text]
    missed = [line for line in lines if line not in legible and abs(line.along) > line.height * _MIN_LINE]
    return Reading(_page(legible, height, number), not missed)


def read_line(pixels: NDArray[np.uint8], turns: int) -> str:
    """The text of a picture that holds one line and no more, or none if the engine is unsure."""
    result = _engine()(np.ascontiguousarray(np.rot90(pixels, -turns)), use_det=False)
    return str(result.txts[0]) if result.txts and result.scores[0] > _SURE else ""


def _recognise_lines(image: Image) -> list[_Line]:
    result = _engine()(image, use_det=True)
    if getattr(result, "txts", None) is None:
        return []
    results = zip(result.boxes.tolist(), result.txts, result.scores, strict=True)
    return [_Line([complex(*corner) for corner in box], text.strip(), score) for box, text, score in results]


def _page(lines: list[_Line], height: int, number: int) -> Page:
    if not lines:
        return Page(number, 0, height, [], [])
    usual, direction = median(line.height for line in lines) or 1, sum(line.along for line in lines) or 1
    level = direction.conjugate() / abs(direction) * _BODY * 1.2 / usual  # turns and scales
    words = []
    for order, line in enumerate(lines):
        middle, half = sum(line.corners) / 4 * level, abs(line.along * level) / 2
        size = _BODY if line.height < usual * _HEADING else _BODY * math.floor(2 * line.height / usual + 0.5) / 2
        box = (middle.real - half, middle.imag - size / 2, middle.real + half, middle.imag + size / 2)
        words.append(Text(*box, line.text, Style(size), order))
    return Page(number, 0, height * abs(level), to_spans(drop_line_numbers(words)), [])


@cache
def _engine() -> Any:
    """With the models that its package holds, so nothing is downloaded. One thread keeps it under the memory limit."""
    import cv2
    from rapidocr import RapidOCR

    cv2.setNumThreads(0)
    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    general = {"use_cls": False, "text_score": 0, "log_level": "critical", "max_side_len": LONGEST_SIDE}
    # The default thresholds can miss a line that is alone on its page. What is no text fails to be read later.
    detection = {"Det.limit_type": "max", "Det.limit_side_len": LONGEST_SIDE, "Det.thresh": 0.2, "Det.box_thresh": 0.3}
    return RapidOCR(params=threads | detection | {f"Global.{name}": value for name, value in general.items()})
