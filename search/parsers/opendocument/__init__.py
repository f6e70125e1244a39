"""OpenDocument texts and presentations (ODF 1.3). The libraries for them give elements, and not what a page shows."""

from search.core.blocks import Parsed
from search.parsers.archives import misnamed, open_archive
from search.parsers.elements import by_name
from search.parsers.opendocument.package import Package
from search.parsers.opendocument.slides import read_slides
from search.parsers.opendocument.text import read_text
from search.parsers.richtext.disguises import parse_disguised


def parse(data: bytes) -> Parsed:
    if not data.startswith(b"PK"):
        return parse_disguised(data)
    package = Package(open_archive(data))
    if not package.has("content.xml"):
        return parse_disguised(data)
    content = package.xml("content.xml")
    bodies = by_name(content.find("{*}body"))
    if "spreadsheet" in bodies:
        raise misnamed(".ods")
    if "presentation" in bodies:
        return read_slides(package, content, bodies["presentation"])
    return read_text(package, content, bodies["text"])
