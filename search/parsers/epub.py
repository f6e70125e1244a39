"""EPUB books: the chapters in the order of the spine."""

import posixpath
import zipfile
from functools import cache
from urllib.parse import unquote

from lxml.html import HtmlElement

from search.core.blocks import Block, Parsed
from search.parsers import faults
from search.parsers.archives import open_archive, read_xml
from search.parsers.limits import check_text_length
from search.parsers.markup import element_blocks, parse_html
from search.parsers.markup.styles import apply_styles
from search.parsers.markup.unread import count_struck, struck_out
from search.parsers.pictures import Pictures
from search.parsers.titles import choose_title
from search.text.dates import metadata_date
from search.text.strings import decode


def parse(data: bytes) -> Parsed:
    archive = open_archive(data)
    package_path = read_xml(archive, "META-INF/container.xml").xpath("//@full-path")[0]
    package = read_xml(archive, package_path)
    manifest = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    book = _Book(archive)
    blocks: list[Block] = []
    length = 0
    for place, reference in enumerate(package.iterfind("{*}spine/{*}itemref")):
        item = manifest.pop(reference.get("idref"), None)
        if item is None or "html" not in item.get("media-type", "") or "nav" in item.get("properties", "").split():
            continue
        chapter = book.chapter(_resolve(item.get("href"), package_path), is_cover=place == 0)
        length += sum(len(block.text) for block in chapter)
        check_text_length(length)
        blocks.extend(chapter)
    title, date = (package.findtext(f"{{*}}metadata//{{*}}{name}") for name in ("title", "date"))
    unread = book.pictures.unread + struck_out(book.struck)
    return Parsed(blocks, choose_title(title, blocks), metadata_date(date), unread)


class _Book:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.names = set(archive.namelist())
        self.pictures = Pictures()
        self.struck = 0
        self.stylesheet = cache(lambda path: decode(archive.read(path)))
        self.locked: set[str] = set()
        if "META-INF/encryption.xml" in self.names:  # which books without copy protection use for their fonts
            self.locked = set(map(unquote, read_xml(archive, "META-INF/encryption.xml").xpath("//@URI")))

    def chapter(self, path: str, is_cover: bool) -> list[Block]:
        """A chapter without text may be a scanned page."""
        if path in self.locked:
            raise faults.encrypted()
        root = parse_html(decode(self.archive.read(path)))
        apply_styles(root, "\n".join(map(self.stylesheet, self._linked(root, "//link[@rel='stylesheet']/@href", path))))
        self.struck += count_struck(root)
        if (blocks := element_blocks(root)) or is_cover:
            return blocks
        scans = self._linked(root, "//img/@src | //image/@*[contains(name(), 'href')]", path)
        return [block for scan in scans for block in self.pictures.read(self.archive.read(scan))]

    def _linked(self, root: HtmlElement, addresses: str, base: str) -> list[str]:
        paths = dict.fromkeys(_resolve(address, base) for address in root.xpath(addresses))
        return [path for path in paths if path in self.names and path not in self.locked]


def _resolve(address: str, base: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(address)))
