"""What a paragraph's formatted runs show, in .doc, .ppt, RTF and OpenDocument files."""

from collections.abc import Sequence

from search.parsers.ooxml.runs import close_gaps, mark_powers
from search.parsers.ooxml.unread import Omission, Unread
from search.parsers.richtext.runs import Run, plain_text

OBJECT_MARK = "[…]"  # stands for an object within a sentence, such as an old equation


def shown_run(runs: Sequence[Run], unread: Unread) -> Run:
    """The runs as one, less what is struck out. Its neighbours stay apart if it kept them so."""
    if any(run.struck and run.text.strip() for run in runs):
        unread.add(Omission.STRUCK)
    kept = [Run(" ") if run.struck else run for run in runs if not run.struck or run.text != run.text.strip()]
    text = unread.mark_symbols(close_gaps(plain_text(mark_powers(kept)))).strip()
    if not text.replace(OBJECT_MARK, "").strip():
        return Run("")
    return Run(text, bold=all(run.bold for run in kept if run.text.strip()))
