"""Files and text in, blocks out. Importing this package is cheap: a format's libraries load in the parsing process."""

from search.parsers.formats import IMAGE_SUFFIXES, SUFFIXES
from search.parsers.jsonl import read_records
from search.parsers.limits import MAX_FILE_BYTES, MAX_TEXT_CHARS
from search.parsers.plain import parse_text
from search.parsers.sandbox import parse_file
from search.text.strings import clean

__all__ = [
    "IMAGE_SUFFIXES",
    "MAX_FILE_BYTES",
    "MAX_TEXT_CHARS",
    "SUFFIXES",
    "clean",
    "parse_file",
    "parse_text",
    "read_records",
]
