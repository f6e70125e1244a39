"""The zip containers of Office files and EPUB books, checked before anything in them is parsed."""

import contextlib
import datetime
import io
import zipfile
from xml.parsers import expat

from lxml import etree

from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import limits
from search.parsers.faults import encrypted, truncated
from search.text.dates import metadata_date

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # holds both the old Office formats and encrypted new ones
XML_SUFFIXES = (".xml", ".rels", ".opf")
_TEXT_PARTS = ("word/document.xml", "xl/sharedStrings.xml")


def open_archive(data: bytes) -> zipfile.ZipFile:
    if data.startswith(COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise encrypted()
        raise Problem(_("The file is in an old Office format. Save it as DOCX, XLSX or PPTX."))
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        if data.startswith(b"PK"):
            raise truncated() from None
        raise
    members = archive.infolist()
    # The stated sizes can be trusted: `zipfile` returns no more than that.
    if sum(member.file_size for member in members) > limits.MAX_UNPACKED_BYTES:
        raise Problem(
            _("The file unpacks to more than the limit of %(limit)s MB. Split it into smaller files."),
            limit=limits.MAX_UNPACKED_BYTES // limits.MB,
        )
    if any(member.flag_bits & 1 for member in members):
        raise encrypted()
    parts = [member for member in members if member.filename.lower().endswith(XML_SUFFIXES)]
    _count_tags(archive, parts)
    for member in parts:
        _check_xml(archive, member)
    return archive


def read_xml(archive: zipfile.ZipFile, name: str) -> etree._Element:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))


def office_properties(archive: zipfile.ZipFile) -> tuple[str, datetime.date | None]:
    """The title and the date of the last save. The Office libraries make these up when the file has none."""
    if "docProps/core.xml" not in archive.namelist():
        return "", None
    core = read_xml(archive, "docProps/core.xml")
    return core.findtext("{*}title", ""), metadata_date(core.findtext("{*}modified") or core.findtext("{*}created"))


def _count_tags(archive: zipfile.ZipFile, parts: list[zipfile.ZipInfo]) -> None:
    """Many times quicker than parsing them."""
    tags = 0
    for member in parts:
        with archive.open(member) as stream:
            while piece := stream.read(limits.MB):
                if (tags := tags + piece.count(b"<")) > limits.MAX_TAGS:
                    raise limits.too_many_elements()


def _check_xml(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    depth = length = 0

    def measure(text: str) -> None:
        nonlocal length
        length += len(text.strip())
        limits.check_text_length(length)

    def enter(*_details: object) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.MAX_DEPTH:
            raise limits.too_deep()

    def leave(_name: str) -> None:
        nonlocal depth
        depth -= 1

    def declare_entity(*_details: object) -> None:
        raise Problem(_("The file declares XML entities, which can expand without limit. Open it and save it again."))

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = enter, leave, declare_entity
    if member.filename in _TEXT_PARTS:
        parser.CharacterDataHandler = measure
    # A malformed part matters only if the format's parser needs it, and then that parser fails.
    with archive.open(member) as stream, contextlib.suppress(expat.ExpatError, ValueError):
        parser.ParseFile(stream)
