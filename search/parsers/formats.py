"""Chooses a file's parser by its extension, and holds every parser's result to the same standard."""

import importlib
import re
from dataclasses import replace
from pathlib import PurePosixPath

from search.core.blocks import Block, Parsed
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import faults, limits
from search.parsers.titles import meaningful_title
from search.text.strings import clean, decode, squeeze, squeeze_lines

IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
TEXT_MODULES = frozenset({"csv", "html", "markdown", "plain"})
# Each of these modules has a function `parse`. Those in TEXT_MODULES take text, and the others bytes.
MODULES = {
    ".csv": "csv",
    ".docx": "docx",
    ".epub": "epub",
    ".htm": "html",
    ".html": "html",
    ".log": "plain",
    ".markdown": "markdown",
    ".md": "markdown",
    ".pdf": "pdf",
    ".pptx": "pptx",
    ".text": "plain",
    ".tsv": "csv",
    ".txt": "plain",
    ".xhtml": "html",
    ".xlsm": "xlsx",
    ".xlsx": "xlsx",
    **dict.fromkeys(IMAGE_SUFFIXES, "image"),
}
SUFFIXES = frozenset({*MODULES, ".jsonl"})
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)


def check_file(name: str, data: bytes) -> str:
    """Return the file's extension, once its type and size show that it is worth opening."""
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == ".jsonl":
        raise Problem(_("A JSONL file holds one document a line, so it cannot be read as a single document."))
    if suffix not in MODULES:
        raise Problem(
            _("Files of this type cannot be read. Save it as one of: %(types)s."), types=", ".join(sorted(SUFFIXES))
        )
    if not data:
        raise faults.empty()
    limits.check_file_size(len(data))
    return suffix


def parse(name: str, data: bytes, charset: str = "") -> Parsed:
    """Parse in this process, with no limit on time or memory."""
    suffix = check_file(name, data)
    module = importlib.import_module(f"search.parsers.{MODULES[suffix]}")
    try:
        parsed: Parsed = module.parse(decode(data, charset) if MODULES[suffix] in TEXT_MODULES else data)
    except Problem:
        raise
    except MemoryError:
        raise limits.out_of_memory() from None
    except RecursionError:
        raise limits.too_deep() from None
    except Exception as error:  # the libraries raise all kinds of errors on damaged files
        if MODULES[suffix] != "html" and _WEB_PAGE.match(data):
            raise Problem(
                _("The file is a web page, and not really a %(type)s file. Download it again, or rename it to .html."),
                type=suffix,
            ) from error
        raise Problem(
            _("The file is damaged, or is not really a %(type)s file. Open it and save it again."), type=suffix
        ) from error
    limits.check_text_length(sum(len(block.text) for block in parsed.blocks))
    blocks = [block for block in map(_tidy, parsed.blocks) if block.text]
    if not blocks:
        raise faults.no_text()
    return Parsed(blocks, meaningful_title(parsed.title), parsed.date)


def _tidy(block: Block) -> Block:
    if block.kind == "code":
        text = clean(block.text).rstrip().lstrip("\n")
    else:
        text = squeeze(block.text) if block.kind == "heading" else squeeze_lines(block.text)
    return block if text == block.text else replace(block, text=text)
