"""Path patterns, written as in .gitignore, which choose a repository's files.

The libraries for this make one regular expression of a pattern, which can take exponential time. `fnmatch` does not.
"""

from collections.abc import Sequence
from fnmatch import fnmatchcase

MOST_PATTERNS = 50
MOST_CHARS = 200


class Patterns:
    """The last one that matches decides. Unless the first includes something, everything else is included."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._rules = [(not pattern.startswith("!"), _segments(pattern.removeprefix("!"))) for pattern in patterns]
        self._default = not patterns or patterns[0].startswith("!")

    def __contains__(self, path: str) -> bool:
        names = path.split("/")
        decisions = (includes for includes, segments in reversed(self._rules) if _matches(segments, names))
        return next(decisions, self._default)


def _segments(pattern: str) -> list[str]:
    segments = [segment for segment in pattern.split("/") if segment not in ("", ".")]
    if "/" not in pattern.rstrip("/"):
        segments.insert(0, "**")
    if segments[-1:] == ["**"]:  # at the end it stands for at least one name
        segments.append("*")
    if pattern.endswith("/"):  # a folder, so the path goes on
        segments.append("*")
    return segments


def _matches(segments: Sequence[str], names: Sequence[str]) -> bool:
    """Whether they match the path, or a folder above it."""
    consumed: Sequence[int] = [0]  # how many names the segments so far can stand for, in rising order
    for segment in segments:
        if segment == "**":
            consumed = range(consumed[0], len(names) + 1)
        else:
            consumed = [count + 1 for count in consumed if count < len(names) and fnmatchcase(names[count], segment)]
        if not consumed:
            return False
    return True
