"""Chooses a file's parser by its extension, and holds every parser's result to the same standard."""

import importlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from search.core.blocks import Block, Parsed
from search.core.containers import ARCHIVE_SUFFIXES
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import faults, limits
from search.parsers.kinds import MODULES, SUFFIXES, SUGGESTED_KINDS, TEXT_MODULES, suffix_of
from search.parsers.titles import meaningful_title
from search.text.strings import clean, decode, squeeze, squeeze_lines

_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)


def check_file(name: str, data: bytes) -> str:
    """Return the file's extension, once its type and size show that it is worth opening."""
    suffix = suffix_of(name)
    if suffix == ".jsonl":
        raise Problem(_("A JSONL file holds one document a line, so it cannot be read as a single document."))
    if suffix not in SUFFIXES:
        raise Problem(_("Files of this type cannot be read. Save it as one of: %(types)s."), types=SUGGESTED_KINDS)
    if not data:
        raise faults.empty()
    limits.check_file_size(len(data))
    return suffix


def parse(name: str, data: bytes, charset: str = "") -> Parsed:
    """Parse in this process, with no limit on time or memory."""
    suffix = check_file(name, data)
    if suffix in ARCHIVE_SUFFIXES:
        raise Problem(_("An archive holds many documents, so it cannot be read as a single one."))
    module = importlib.import_module(f"search.parsers.{MODULES[suffix]}")
    with errors_as_problems(suffix, data):
        parsed: Parsed = module.parse(decode(data, charset) if MODULES[suffix] in TEXT_MODULES else data)
    limits.check_text_length(sum(len(block.text) for block in parsed.blocks))
    blocks = [block for block in map(_tidy, parsed.blocks) if block.text]
    if not blocks:
        raise faults.no_text()
    return replace(parsed, blocks=blocks, title=meaningful_title(parsed.title))


@contextmanager
def errors_as_problems(suffix: str, data: bytes) -> Iterator[None]:
    try:
        yield
    except Problem:
        raise
    except MemoryError:
        raise limits.out_of_memory() from None
    except RecursionError:
        raise limits.too_deep() from None
    except Exception as error:  # the libraries raise all kinds of errors on damaged files
        if MODULES.get(suffix) != "html" and _WEB_PAGE.match(data):
            raise Problem(
                _("The file is a web page, and not really a %(type)s file. Download it again, or rename it to .html."),
                type=suffix,
            ) from error
        raise Problem(
            _("The file is damaged, or is not really a %(type)s file. Open it and save it again."), type=suffix
        ) from error


def _tidy(block: Block) -> Block:
    if block.kind == "code":
        text = clean(block.text).rstrip().lstrip("\n")
    else:
        text = squeeze(block.text) if block.kind == "heading" else squeeze_lines(block.text)
    return block if text == block.text else replace(block, text=text)
