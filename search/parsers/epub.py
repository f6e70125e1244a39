"""EPUB books: the chapters in the order of the spine."""

import posixpath
from urllib.parse import unquote

from search.core.blocks import Block, Parsed
from search.parsers import faults
from search.parsers.archives import open_archive, read_xml
from search.parsers.limits import check_text_length
from search.parsers.markup import element_blocks, read_html
from search.parsers.titles import choose_title
from search.text.dates import metadata_date
from search.text.strings import decode


def parse(data: bytes) -> Parsed:
    archive = open_archive(data)
    package_path = read_xml(archive, "META-INF/container.xml").xpath("//@full-path")[0]
    package = read_xml(archive, package_path)
    manifest = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    locked = set()
    if "META-INF/encryption.xml" in archive.namelist():  # which books without copy protection use for their fonts
        locked = set(map(unquote, read_xml(archive, "META-INF/encryption.xml").xpath("//@URI")))
    blocks: list[Block] = []
    length = 0
    for reference in package.iterfind("{*}spine/{*}itemref"):
        item = manifest.pop(reference.get("idref"), None)
        if item is None or "html" not in item.get("media-type", "") or "nav" in item.get("properties", "").split():
            continue
        path = posixpath.normpath(posixpath.join(posixpath.dirname(package_path), unquote(item.get("href"))))
        if path in locked:
            raise faults.encrypted()
        chapter = element_blocks(read_html(decode(archive.read(path))))
        length += sum(len(block.text) for block in chapter)
        check_text_length(length)
        blocks.extend(chapter)
    title, date = (package.findtext(f"{{*}}metadata//{{*}}{name}") for name in ("title", "date"))
    return Parsed(blocks, choose_title(title, blocks), metadata_date(date))
