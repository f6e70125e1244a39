"""Resource limits for parsing one file, and their error messages."""

from search.messages import Problem
from search.messages import gettext_noop as _

MB = 1024 * 1024

MAX_FILE_BYTES = 100 * MB
MAX_UNPACKED_BYTES = 500 * MB
MAX_TEXT_CHARS = 10_000_000
MAX_SECONDS = 180
MAX_MEMORY_BYTES = 2048 * MB
MAX_SCANS = 300  # pages that need text recognition. Each has the limit on time to itself
MAX_PAGES = 20_000
MAX_LINES = 1_000_000  # of a JSONL or CSV file
MAX_TAGS = 10_000_000  # opening and closing, in an Office or EPUB file
MAX_ELEMENTS = 2_000_000  # in one web page or JSON object
MAX_MEMBERS = 10_000  # files in an archive, with those in its inner archives and mail
MAX_ARCHIVE_DEPTH = 5  # archives and mail inside each other
MAX_PIXELS = 100_000_000
MAX_DEPTH = 200  # of nested elements; below libxml2's own limit, past which it drops text without failing


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Problem(
            _("The file is larger than the limit of %(limit)s MB. Split it into smaller files."),
            limit=MAX_FILE_BYTES // MB,
        )


def check_text_length(length: int) -> None:
    if length > MAX_TEXT_CHARS:
        raise Problem(
            _("The document has more than the limit of %(limit)s characters of text. Split it into smaller ones."),
            limit=f"{MAX_TEXT_CHARS:,}",
        )


def check_lines(text: str) -> None:
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise Problem(_("The file has more than %(limit)s lines. Split it."), limit=f"{MAX_LINES:,}")


def too_many_elements() -> Problem:
    return Problem(_("The file has too many elements to read. Split it into smaller files."))


def too_many_members() -> Problem:
    return Problem(_("The archive has more than the limit of %(limit)s files. Split it."), limit=f"{MAX_MEMBERS:,}")


def unpacks_too_large() -> Problem:
    return Problem(
        _("The file unpacks to more than the limit of %(limit)s MB. Split it into smaller files."),
        limit=MAX_UNPACKED_BYTES // MB,
    )


def too_deep() -> Problem:
    return Problem(
        _("The file's content is nested deeper than the limit of %(limit)s levels. Save it as PDF or plain text."),
        limit=MAX_DEPTH,
    )


def too_slow() -> Problem:
    return Problem(
        _("Reading the file took longer than the limit of %(limit)s seconds. Split it into smaller files."),
        limit=MAX_SECONDS,
    )


def out_of_memory() -> Problem:
    return Problem(
        _("Reading the file needed more than the limit of %(limit)s MB of memory. Split it into smaller files."),
        limit=MAX_MEMORY_BYTES // MB,
    )
