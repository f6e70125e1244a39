"""The parts of an OpenDocument file, and the attributes of their elements."""

import datetime
import re
import zipfile

from lxml import etree

from search.parsers import faults, limits
from search.parsers.archives import read_xml
from search.parsers.elements import Element
from search.text.dates import metadata_date

_TAG = re.compile(rb"<[^>]*>?")
_NOT_COUNTED = b" \t\r\n" + bytes(range(0x80, 0xC0))  # of a character in UTF-8, only the first byte counts


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = set(archive.namelist())
        self._tags = self._characters = 0
        if b"encryption-data" in self.read("META-INF/manifest.xml"):
            raise faults.encrypted()

    def has(self, name: str) -> bool:
        return name in self._names

    def read(self, name: str) -> bytes:
        """Empty if there is no such part."""
        return self._archive.read(name) if self.has(name) else b""

    def xml(self, name: str) -> Element:
        """An empty element if there is no such part."""
        if not self.has(name):
            return etree.Element("missing")
        self._measure(name)
        root = read_xml(self._archive, name)
        etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
        return root

    def properties(self) -> tuple[str, datetime.date | None]:
        """The title and the date of the last save."""
        meta = self.xml("meta.xml")
        date = metadata_date(meta.findtext("*/{*}date") or meta.findtext("*/{*}creation-date"))
        return meta.findtext("*/{*}title", ""), date

    def _measure(self, name: str) -> None:
        """Refuses a part that is too large before it is in memory."""
        open_tag = b""
        with self._archive.open(name) as stream:
            while piece := stream.read(limits.MB):
                self._tags += piece.count(b"<")
                if self._tags > limits.MAX_ELEMENTS:
                    raise limits.too_many_elements()
                piece = open_tag + piece
                open_tag = b"<" if piece.rfind(b"<") > piece.rfind(b">") else b""
                self._characters += len(_TAG.sub(b"", piece).translate(None, _NOT_COUNTED))
                limits.check_text_length(self._characters)


def attributes(element: Element | None) -> dict[str, str]:
    """By their local names, since an extension changes its namespace when it enters the standard."""
    return {} if element is None else {str(key).rpartition("}")[2]: str(value) for key, value in element.items()}
