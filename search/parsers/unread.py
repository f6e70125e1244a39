"""Counts what a file shows and its blocks lack."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from enum import Enum
from itertools import groupby

from search.messages import Message
from search.messages import gettext_noop as _

MAX_LISTED = 30

_UNKNOWN_SYMBOL = re.compile("[\uf020-\uf0ff]")


class Omission(Enum):
    FORMULA = _("Formulas with no saved result: %(count)s. To include them, open the file and save it again.")
    ERROR = _("Cells that show an error and were left out: %(count)s.")
    STRUCK_CELL = _("Cells whose struck-out text was left out: %(count)s.")
    FILTER = _("Sheets whose filtered-out rows were left out: %(count)s.")
    CELL_COMMENT = _("Comments on cells that were not read: %(count)s.")
    OBJECT = _("Embedded objects that were not read: %(count)s.")
    LINK = _("Linked pictures and files that were not read: %(count)s.")
    GRAPHIC = _("Charts and diagrams that were not read: %(count)s.")
    PICTURE = _("Pictures that were not read: %(count)s.")
    TEXT_BOX = _("Text boxes that were not read: %(count)s.")
    RECORDING = _("Audio and video recordings that were not read: %(count)s.")
    CROPPED = _("Cropped pictures that were not read: %(count)s.")
    FIELD = _("Automatic numbers in fields that were not read: %(count)s.")
    SYMBOL = _("Symbols in an unknown font that were not read: %(count)s.")
    STRUCK = _("Paragraphs whose struck-out text was left out: %(count)s.")
    COMMENT = _("Reviewers' comments that were left out: %(count)s.")
    OFF_SLIDE = _("Shapes outside their slide that were left out: %(count)s.")


class Unread:
    def __init__(self) -> None:
        self._counts: Counter[Omission] = Counter()
        self.inherited: list[Message] = []  # from the files that it imports

    def add(self, omission: Omission, count: int = 1) -> None:
        self._counts[omission] += count

    def mark_symbols(self, text: str) -> str:
        """Show where a symbol is that only its own font can draw. Leaving it out could change a unit or a figure."""
        text, count = _UNKNOWN_SYMBOL.subn("\N{REPLACEMENT CHARACTER}", text)
        self.add(Omission.SYMBOL, count)
        return text

    def messages(self) -> tuple[Message, ...]:
        own = [Message(kind.value, {"count": count}) for kind in Omission if (count := self._counts[kind])]
        return (*own, *self.inherited)


def unread_pictures(pages: Collection[int]) -> Iterator[Message]:
    if pages:
        yield Message(
            _("Pages with a scan or picture that was not read in full: %(pages)s."), {"pages": page_ranges(pages)}
        )


def page_ranges(pages: Collection[int]) -> str:
    """As in `1–3, 7`."""
    runs = [[page for _index, page in run] for _key, run in groupby(enumerate(sorted(pages)), lambda p: p[1] - p[0])]
    ranges = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(ranges if len(ranges) <= MAX_LISTED else [*ranges[:MAX_LISTED], "…"])
