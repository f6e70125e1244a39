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
CODE_SUFFIXES = frozenset(
    ".bash .c .cc .cfg .conf .cpp .cs .css .dart .ex .go .h .hpp .ini .java .js .jsx .kt .lua .mjs .php .pl .proto "
    ".ps1 .py .r .rb .rs .scala .sh .sql .swift .tf .toml .ts .tsx .vue".split()
)
# Each of these modules has a function `parse`. Those in TEXT_MODULES take text, and the others bytes.
MODULES = {
    ".adoc": "asciidoc",
    ".asciidoc": "asciidoc",
    ".csv": "csv",
    ".doc": "doc",
    ".docm": "docx",
    ".docx": "docx",
    ".epub": "epub",
    ".htm": "html",
    ".html": "html",
    ".ipynb": "notebook",
    ".json": "json",
    ".log": "plain",
    ".markdown": "markdown",
    ".md": "markdown",
    ".mdx": "mdx",
    ".odp": "opendocument",
    ".ods": "ods",
    ".odt": "opendocument",
    ".pdf": "pdf",
    ".ppt": "ppt",
    ".pptx": "pptx",
    ".rst": "rst",
    ".rtf": "rtf",
    ".text": "plain",
    ".tsv": "csv",
    ".txt": "plain",
    ".xhtml": "html",
    ".xls": "xls",
    ".xlsm": "xlsx",
    ".xlsx": "xlsx",
    ".xml": "xml",
    ".yaml": "yaml",
    ".yml": "yaml",
    **dict.fromkeys(CODE_SUFFIXES, "source_code"),
    **dict.fromkeys(IMAGE_SUFFIXES, "image"),
}
TEXT_MODULES = frozenset(
    {"asciidoc", "csv", "html", "json", "markdown", "mdx", "notebook", "plain", "rst", "source_code", "yaml"}
)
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
    return replace(parsed, blocks=blocks, title=meaningful_title(parsed.title))


def _tidy(block: Block) -> Block:
    if block.kind == "code":
        text = clean(block.text).rstrip().lstrip("\n")
    else:
        text = squeeze(block.text) if block.kind == "heading" else squeeze_lines(block.text)
    return block if text == block.text else replace(block, text=text)
