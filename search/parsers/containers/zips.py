"""The files of a ZIP archive, with the names that their authors gave them."""

import html
import io
import re
import stat
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

import chardet

from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import faults, limits
from search.parsers.containers.entry import Entry
from search.parsers.kinds import is_hidden

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # those of which `zipfile` unpacks no more than it is asked to
# What Windows writes names in, by its language. Other systems write UTF-8, though not all of them say so.
_NAME_ENCODINGS = ["utf-8", "gb18030", "big5", "cp932", "cp949", "cp850", "cp866"]
_MAX_LISTED = 20 * limits.MAX_MEMBERS  # with folders, and files that are skipped
_CONFLUENCE_ATTACHMENT = re.compile(rb'<a href="(attachments/\d+/\d+(?:\.\w+)?)">([^<>]{1,255}\.\w{1,8})</a>')
_MAX_PAGE_BYTES = 5 * limits.MB
_NOTION_TABLE = re.compile(r" [0-9a-f]{32}\.csv$")


def list_files(data: bytes) -> list[Entry]:
    if data.count(b"PK\x01\x02") > _MAX_LISTED:  # many times quicker than reading the directory
        raise limits.too_many_members()
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        if data.startswith(b"PK"):
            raise faults.truncated() from None
        raise
    files = [info for info in archive.infolist() if not info.is_dir() and not stat.S_ISLNK(info.external_attr >> 16)]
    if files and all(info.flag_bits & _ENCRYPTED for info in files):
        raise faults.encrypted()
    entries = []
    for info, name in zip(files, _decode_names(files), strict=True):
        parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
        if parts and info.file_size and not any(map(is_hidden, parts)):
            # The stated size can be trusted: `zipfile` returns no more than that.
            entries.append(Entry("/".join(parts), parts[-1], info.file_size, partial(_read, archive, info)))
    return _name_confluence_attachments(_without_notion_views(entries))


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & _ENCRYPTED:
        raise faults.encrypted()
    if info.compress_type not in _METHODS:
        raise Problem(_("The file is packed by an unusual method. Make the ZIP again with the usual one, Deflate."))
    with archive.open(info) as file:
        return file.read(info.file_size)


def _decode_names(files: list[zipfile.ZipInfo]) -> list[str]:
    raw = {info: info.filename.encode("cp437") for info in files if not info.flag_bits & _UTF8_NAME}
    sample = b"\n".join(name for name in raw.values() if not name.isascii())
    detected = chardet.detect(sample, encoding_era=chardet.EncodingEra.ALL, include_encodings=_NAME_ENCODINGS)
    encoding = detected["encoding"] or "cp437"
    return [raw[info].decode(encoding, "backslashreplace") if info in raw else info.filename for info in files]


def _without_notion_views(entries: list[Entry]) -> list[Entry]:
    """Notion exports each table twice: as it is filtered, and whole."""
    paths = {entry.path for entry in entries}
    return [
        entry
        for entry in entries
        if not (_NOTION_TABLE.search(entry.path) and f"{entry.path.removesuffix('.csv')}_all.csv" in paths)
    ]


def _name_confluence_attachments(entries: list[Entry]) -> list[Entry]:
    """Confluence stores an attachment under a number, in a folder with its page's number. The page has its name."""
    pages = {PurePosixPath(entry.path).parent.name for entry in entries if "attachments/" in entry.path}
    names, budget = {}, limits.MAX_UNPACKED_BYTES
    for entry in entries:
        path = PurePosixPath(entry.path)
        if path.suffix == ".html" and path.stem.rpartition("_")[2] in pages and entry.size <= _MAX_PAGE_BYTES:
            if (budget := budget - entry.size) < 0:
                raise limits.unpacks_too_large()
            for address, name in _CONFLUENCE_ATTACHMENT.findall(entry.read()):
                names[str(path.parent / address.decode())] = html.unescape(name.decode(errors="replace")).strip()
    return [replace(entry, filename=names.get(entry.path, entry.filename)) for entry in entries]
