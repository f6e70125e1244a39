"""Files and text in, blocks out. Importing this package is cheap: a format's libraries load in the parsing process."""

from search.parsers.jsonl import read_records
from search.parsers.kinds import IMAGE_SUFFIXES, SUFFIXES, SUGGESTED_KINDS, folder_suffixes, is_hidden, suffix_of
from search.parsers.limits import MAX_FILE_BYTES, MAX_TEXT_CHARS
from search.parsers.plain import parse_text
from search.parsers.sandbox import Member, parse_file, unpack_file
from search.text.strings import clean

__all__ = [
    "IMAGE_SUFFIXES",
    "MAX_FILE_BYTES",
    "MAX_TEXT_CHARS",
    "SUFFIXES",
    "SUGGESTED_KINDS",
    "Member",
    "clean",
    "folder_suffixes",
    "is_hidden",
    "parse_file",
    "parse_text",
    "read_records",
    "suffix_of",
    "unpack_file",
]
