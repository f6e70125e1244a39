"""Learning curves as an SVG picture."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

from django.template.loader import render_to_string
from django.utils import translation

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 500, 50, 320
_COLOURS = ("#8a857b", "#2f7fbf", "#d1571a", "#3a9159")


def svg(title: str, searches: Sequence[int], curves: Mapping[str, Sequence[Sequence[float]]]) -> str:
    """A curve has each seed's scores after that many searches. Its line is their mean, and its band their range."""
    scores = [score for seeds in curves.values() for curve in seeds for score in curve]
    step = next(size for size in (0.01, 0.02, 0.05, 0.1, 0.2) if max(scores) - min(scores) <= 6 * size)
    low, high = math.floor(min(scores) / step), math.floor(max(scores) / step) + 1

    def x(count: int) -> int:
        return round(_LEFT + (_RIGHT - _LEFT) * count / max(1, searches[-1]))

    def y(score: float) -> int:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (score / step - low) / (high - low))

    def points(values: Sequence[float]) -> list[str]:
        return [f"{x(count)},{y(value)}" for count, value in zip(searches, values, strict=True)]

    lines: list[dict[str, Any]] = []
    for (name, seeds), colour in zip(curves.items(), _COLOURS, strict=False):
        mean, least, most = ([kind(column) for column in zip(*seeds, strict=True)] for kind in (fmean, min, max))
        band = " ".join([*points(least), *reversed(points(most))])
        lines.append({"name": name, "colour": colour, "line": " ".join(points(mean)), "band": band, "y": y(mean[-1])})
    lines.sort(key=lambda line: line["y"])
    for above, below in pairwise(lines):  # the names must not overlap
        below["y"] = max(below["y"], above["y"] + 16)
    across = [(f"{at * step:.2f}", y(at * step)) for at in range(low, high + 1)]
    context = {"title": title, "lines": lines, "across": across, "along": [(n, x(n)) for n in searches]}
    with translation.override("en"):
        return render_to_string("agent/curves.svg", context)
