"""Dehyphenation: a hyphen at a line's end stays if the document spells the word so elsewhere."""

import re
from collections import Counter
from collections.abc import Iterable

from search.text.strings import squeeze, unwrap

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_HEAD = re.compile(r"(-?)([^\W\d_]+)-$")
_TAIL = re.compile(r"([^\W\d_]+)(-?)")


class Dehyphenator:
    def __init__(self, lines: Iterable[str]) -> None:
        self.words = Counter(word for line in lines for word in _WORD.findall(squeeze(line).lower()))

    def join(self, lines: list[str]) -> str:
        lines = list(map(squeeze, lines))
        parts = []
        broken = ""
        for line, following in zip(lines, [*lines[1:], ""], strict=True):
            if self._is_broken(line, following):
                broken += line[:-1]
            else:
                parts.append(broken + line)
                broken = ""
        return unwrap(parts)

    def _is_broken(self, line: str, following: str) -> bool:
        before, after = _HEAD.search(line[-40:]), _TAIL.match(following)
        if not before or not after:
            return False
        head, tail = before[2].lower(), after[1].lower()
        solid, hyphenated = self.words[head + tail], self.words[f"{head}-{tail}"]
        if solid or hyphenated:
            return solid > hyphenated
        if before[1] or after[2] or not (following[0].islower() and before[2][-1].islower()):
            return False
        # Each half is counted once for this very break.
        return not (min(len(head), len(tail)) > 2 and self.words[head] > 1 and self.words[tail] > 1)
