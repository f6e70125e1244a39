"""The zip containers of Office files and EPUB books, checked before anything in them is parsed."""

import contextlib
import datetime
import io
import re
import zipfile
from dataclasses import dataclass
from xml.parsers import expat

from lxml import etree

from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import limits
from search.parsers.faults import encrypted, truncated
from search.text.dates import metadata_date

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # holds both the old Office formats and encrypted new ones
XML_SUFFIXES = (".xml", ".rels", ".opf")
_TEXT_PART = re.compile(
    r"word/(?:document|header|footer|footnotes|endnotes)\d*\.xml|ppt/(?:slides|notesSlides)/\w+\.xml"
    r"|xl/sharedStrings\.xml"
)
_SIGNATURES = {b"{\\rtf": ".rtf", b"%PDF-": ".pdf"}
_STRICT_TAG = re.compile(rb"<[^<>]*purl\.oclc\.org/ooxml/[^<>]*")
_STRICT_NAME = re.compile(rb"""((?:xmlns[:\w.-]*|Type|uri)\s*=\s*["'])http://purl\.oclc\.org/ooxml/(\w+)/([\w/]+)""")


@dataclass
class Usage:
    """How much of the limits a file has used, with the files that it imports."""

    unpacked_bytes: int = 0
    tags: int = 0
    characters: int = 0
    chunk_bytes: int = 0  # of imported web pages and RTF


def open_archive(data: bytes, usage: Usage | None = None) -> zipfile.ZipFile:
    usage = usage or Usage()
    if data.startswith(COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise encrypted()
        raise Problem(_("The file is in an old Office format, despite its name. Rename it to .doc, .xls or .ppt."))
    for signature, suffix in _SIGNATURES.items():
        if data.startswith(signature):
            raise misnamed(suffix)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        if data.startswith(b"PK"):
            raise truncated() from None
        raise
    members = archive.infolist()
    # The stated sizes can be trusted: `zipfile` returns no more than that.
    usage.unpacked_bytes += sum(member.file_size for member in members)
    if usage.unpacked_bytes > limits.MAX_UNPACKED_BYTES:
        raise limits.unpacks_too_large()
    if any(member.flag_bits & 1 for member in members):
        raise encrypted()
    parts = [member for member in members if member.filename.lower().endswith(XML_SUFFIXES)]
    _count_tags(archive, parts, usage)
    for member in parts:
        _check_xml(archive, member, usage)
    return archive


def transitional(data: bytes) -> bytes:
    """A checked Office file in the usual, transitional namespaces. A strict one differs in little else."""
    archive = open_archive(data)
    if "_rels/.rels" not in archive.namelist() or not _STRICT_TAG.search(archive.read("_rels/.rels")):
        return data
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as rewritten:
        for name in dict.fromkeys(archive.namelist()):
            content = archive.read(name)
            if name.lower().endswith(XML_SUFFIXES):
                content = _STRICT_TAG.sub(lambda tag: _STRICT_NAME.sub(_transitional_name, tag[0]), content)
                rewritten.writestr(name, content)
            else:
                rewritten.writestr(name, content, zipfile.ZIP_STORED)
    return stream.getvalue()


def misnamed(suffix: str) -> Problem:
    return Problem(_("The file is really a %(type)s file, despite its name. Rename it to %(type)s."), type=suffix)


def read_xml(archive: zipfile.ZipFile, name: str) -> etree._Element:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))


def office_properties(archive: zipfile.ZipFile) -> tuple[str, datetime.date | None]:
    """The title and the date of the last save. The Office libraries make these up when the file has none."""
    if "docProps/core.xml" not in archive.namelist():
        return "", None
    core = read_xml(archive, "docProps/core.xml")
    return core.findtext("{*}title", ""), metadata_date(core.findtext("{*}modified") or core.findtext("{*}created"))


def _transitional_name(strict: re.Match[bytes]) -> bytes:
    attribute, language, name = strict.groups()
    name = re.sub(rb"(custom|extended)Properties", rb"\1-properties", name)
    return b"%bhttp://schemas.openxmlformats.org/%b/2006/%b" % (attribute, language, name)


def _count_tags(archive: zipfile.ZipFile, parts: list[zipfile.ZipInfo], usage: Usage) -> None:
    """Many times quicker than parsing them."""
    for member in parts:
        with archive.open(member) as stream:
            while piece := stream.read(limits.MB):
                usage.tags += piece.count(b"<")
                if usage.tags > limits.MAX_TAGS:
                    raise limits.too_many_elements()


def _check_xml(archive: zipfile.ZipFile, member: zipfile.ZipInfo, usage: Usage) -> None:
    depth = 0

    def measure(text: str) -> None:
        usage.characters += len(text.strip())
        limits.check_text_length(usage.characters)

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
    if _TEXT_PART.fullmatch(member.filename):
        parser.CharacterDataHandler = measure
    # A malformed part matters only if the format's parser needs it, and then that parser fails.
    with archive.open(member) as stream, contextlib.suppress(expat.ExpatError, ValueError):
        parser.ParseFile(stream)
