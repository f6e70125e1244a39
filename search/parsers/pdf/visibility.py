"""Hidden text. A word shows if the page looks different without it.

That one test finds text that is invisible, off the page, clipped, covered, in its background's colour, or on a layer
that is switched off. The invisible text that a scanner puts over a page's picture is kept: the picture shows it.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pypdfium2 import raw

from search.parsers.layout.geometry import Box
from search.parsers.pdf.drawing import Drawing, sheet_of
from search.parsers.pdf.rendering import Pixels, render, switched_off
from search.parsers.pdf.words import Word

MAX_SIDE = 3000  # pixels
MAX_LAYERS = 12  # that are tested one by one; the smaller ones are tested together
FAINTEST = 5  # the least change of a colour's 256 levels that shows
INK = 48  # the contrast of print with its paper, or the lightness of black


class Visibility:
    def __init__(self, page: pdfium.PdfPage, drawing: Drawing) -> None:
        self._page, self._drawing, self._sheet = page, drawing, sheet_of(page)
        self._scale = min(1, MAX_SIDE / max(self._sheet.width, self._sheet.height, 1))
        self._draws: dict[bytes, bool] = {}

    def hidden(self, words: list[Word]) -> set[Word]:
        hidden = {word for word in words if word.pen.invisible or not word.overlaps(self._sheet)}
        if len(hidden) == len(words):
            return hidden
        whole = self._render()
        for layer in self._layers():
            with switched_off(layer):
                without = self._render()
            changed = np.maximum(whole, without) - np.minimum(whole, without) > FAINTEST
            sources = set(map(bytes, layer))
            for word in words:
                if word in hidden or bytes(word.pen.source) not in sources:
                    continue
                if not self._within(changed, word).any() and self._can_be_drawn(word):
                    hidden.add(word)
        return hidden

    def transcription(self, words: list[Word], hidden: set[Word]) -> set[Word]:
        """The hidden words that are a scan's text layer: they lie on print, and outnumber the page's typed words."""
        pictures = self._drawing.pictures
        pictured = {word for word in hidden if any(map(word.overlaps, pictures))}
        layer = {word for word in hidden if word.overlaps(self._sheet) and (word.pen.invisible or word in pictured)}
        typed = len(words) - len(hidden)
        if len(layer) <= typed:
            return set()
        if sum(map(self._lies_on_print, layer)) * 2 < len(layer):
            layer = set() if typed else layer & pictured
        return {word for word in layer if not self._is_blacked_out(word)}

    def shows_rule(self, rule: Box) -> bool:
        """A spreadsheet draws its grid, and then paints over the lines inside merged cells."""
        strip = self._within(self._paper, Box(rule.left, rule.top - 2, rule.right, rule.bottom + 2))
        return bool(strip.size and np.ptp(strip, axis=0 if rule.width > rule.height else 1).mean() > FAINTEST)

    def _layers(self) -> Iterator[list[Any]]:
        """Each is tested alone, since a layer that is off may lie just where one that is on shows its text."""
        layers = sorted(self._drawing.layers.values(), key=len, reverse=True)
        yield from layers[:MAX_LAYERS]
        if rest := [source for layer in layers[MAX_LAYERS:] for source in layer]:
            yield rest

    def _can_be_drawn(self, word: Word) -> bool:
        """A word that is blank only because this machine lacks its font is not hidden."""
        source = word.pen.source
        if not word.text.isascii() and not raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(source)):
            return min(word.pen.colour) > 255 - FAINTEST and self._is_blank(word)
        if (key := bytes(source)) not in self._draws:
            self._draws[key] = _has_outlines(word) or self._leaves_ink(source)
        return self._draws[key]

    def _leaves_ink(self, source: Any) -> bool:
        drawn = raw.FPDFTextObj_GetRenderedBitmap(self._page.pdf, self._page, source, self._scale)
        return bool(drawn and pdfium.PdfBitmap.from_raw(drawn).to_numpy()[..., 3].any())  # which frees the bitmap

    def _lies_on_print(self, word: Word) -> bool:
        patch = self._within(self._paper, word)
        return bool(patch.size and np.ptp(patch, axis=(0, 1)).max() > INK)

    def _is_blank(self, word: Word) -> bool:
        return bool((self._within(self._paper, word) > 255 - FAINTEST).all())

    def _is_blacked_out(self, word: Word) -> bool:
        return bool((self._within(self._paper, word.grown(-word.height / 5)) < INK).all())

    @cached_property
    def _paper(self) -> Pixels:
        """The page without its text."""
        with switched_off(source for layer in self._drawing.layers.values() for source in layer):
            return self._render()

    def _render(self) -> Pixels:
        return render(self._page, self._sheet, self._scale)

    def _within(self, pixels: NDArray[Any], box: Box) -> NDArray[Any]:
        """The pixels of the box, less the edges that a neighbour's ink may reach."""
        scale, sheet = self._scale, self._sheet
        across, down = (1 if side * scale > 7 else 0 for side in (box.width, box.height))
        left, top = (box.left - sheet.left) * scale + across, (box.top - sheet.top) * scale + down
        right, bottom = (box.right - sheet.left) * scale - across, (box.bottom - sheet.top) * scale - down
        return pixels[max(int(top), 0) : max(math.ceil(bottom), 0), max(int(left), 0) : max(math.ceil(right), 0)]


def _has_outlines(word: Word) -> bool:
    """Text that is only a stencil for what is painted next shows without being drawn itself."""
    if raw.FPDFTextObj_GetTextRenderMode(word.pen.source) == raw.FPDF_TEXTRENDERMODE_CLIP:
        return False
    font = raw.FPDFTextObj_GetFont(word.pen.source)
    return any(raw.FPDFFont_GetGlyphPath(font, ord(char), 1) for char in word.text)
