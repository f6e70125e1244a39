"""Struck-out text, which a PDF holds as ordinary text with a line drawn through it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable

from search.parsers.layout.geometry import Box
from search.parsers.pdf.glyphs import Glyph

LOWEST, HIGHEST = 0.15, 0.55  # above the baseline, in font sizes
MIN_COVERED = 0.6  # of the line's length, by text. A chart's grid line runs on far past a label


def mark_struck(glyphs: list[Glyph], rules: list[Box], shows: Callable[[Box], bool]) -> None:
    for angle in {glyph.pen.angle for glyph in glyphs if not glyph.pen.angle % 90} if rules else ():
        turns = angle // 90
        rows: dict[tuple[float, float], list[Glyph]] = {}
        for glyph in glyphs:
            if glyph.pen.angle == angle and not glyph.pen.invisible:
                rows.setdefault((glyph.pen.baseline, glyph.pen.style.size), []).append(glyph)
        level = sorted(
            ((turned, rule) for rule in rules if (turned := rule.turned(turns)).width > turned.height),
            key=lambda pair: pair[0].middle,
        )
        heights = [turned.middle for turned, _ in level]
        crossed: dict[int, list[tuple[Glyph, float]]] = {}
        for (baseline, size), row in rows.items():
            start, end = (
                bisect_left(heights, baseline - size * HIGHEST),
                bisect_right(heights, baseline - size * LOWEST),
            )
            if start == end:
                continue
            placed = sorted(((glyph, glyph.turned(turns)) for glyph in row), key=lambda pair: pair[1].centre)
            centres = [box.centre for _, box in placed]
            for index in range(start, end):
                line = level[index][0]
                if line.height < size / 5:
                    under = placed[bisect_left(centres, line.left) : bisect_right(centres, line.right)]
                    crossed.setdefault(index, []).extend((glyph, box.width) for glyph, box in under)
        for index, struck in crossed.items():
            line, rule = level[index]
            if sum(width for _, width in struck) > line.width * MIN_COVERED and shows(rule):
                for glyph, _ in struck:
                    glyph.struck = True
