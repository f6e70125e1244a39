"""XML: data by its key paths, and DocBook, DITA and XHTML as documents. No DTD or external entity is opened."""

import re
from collections import Counter
from dataclasses import replace
from html import unescape
from itertools import groupby

from lxml import etree

from search.core.blocks import Parsed
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import faults, html, limits
from search.parsers.kinds import SUGGESTED_KINDS
from search.parsers.markup.unread import unread_includes
from search.parsers.structured import xml_prose
from search.parsers.structured.key_paths import Fields, Value, malformed, read_values
from search.parsers.typography.runs import struck_gap
from search.parsers.typography.superscripts import subscript, superscript
from search.text.strings import clean, decode, unwrap

_DECLARATION = re.compile(r"\A\s*<\?xml\s[^<>]*\?>")
_OFFICE = re.compile(r"<\?mso-application|urn:oasis:names:tc:opendocument:xmlns:office")
_REFERENCE = re.compile(r"&([\w.-]+);")
_STRUCK = {"del", "s", "strike"}
_STYLES = {"b", "bold", "em", "emphasis", "i", "italic", "strong", "sub", "subscript", "sup", "superscript", "u"}
_INCLUDE = "{http://www.w3.org/2001/XInclude}include"
_SCHEMA_HINT = "{http://www.w3.org/2001/XMLSchema-instance}"


def parse(data: bytes) -> Parsed:
    if data.count(b"<") > limits.MAX_ELEMENTS:
        raise limits.too_many_elements()
    text = _DECLARATION.sub("", clean(decode(data)))
    if _OFFICE.search(text, 0, 2000):  # whose hidden text, tracked changes and number formats no key path shows
        raise Problem(_("Files of this type cannot be read. Save it as one of: %(types)s."), types=SUGGESTED_KINDS)
    root = _read_tree(text)
    if _name(root.tag) == "html":
        return html.parse(text)
    included = _Entities(root).expand() + [element.get("href", "") for element in root.iter(_INCLUDE)]
    etree.strip_elements(root, _INCLUDE, with_tail=False)
    for element in root.iter():
        element.tag = _name(element.tag)
    parsed = xml_prose.read(root) if xml_prose.is_prose(root) else read_values(Fields([(root.tag, _value(root))]))
    return replace(parsed, unread=parsed.unread + unread_includes(included))


def _read_tree(text: str) -> etree._Element:
    """libxml2 bounds the depth, and how far entities would multiply."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, encoding="utf-8")
    try:
        return etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise limits.too_deep() from None
        if "amplification" in error.msg or "entity reference loop" in error.msg:
            raise limits.too_many_elements() from None
        if error.msg.startswith("Premature end"):
            raise faults.truncated() from None
        limits.check_text_length(len(text))
        raise malformed("XML", error.lineno or 1) from None


class _Entities:
    """Those that the file itself spells out, and HTML's names for characters. Any other stays as it is written."""

    def __init__(self, root: etree._Element) -> None:
        self.root = root
        dtd = root.getroottree().docinfo.internalDTD
        self.declared = {entity.name: entity for entity in (dtd.iterentities() if dtd is not None else ())}
        self.length = 0
        self.external: list[str] = []

    def expand(self) -> list[str]:
        """Returns the addresses of the external ones."""
        for reference in self.root.iter(etree.Entity):
            reference.tail = self._text(reference.name) + (reference.tail or "")
        etree.strip_elements(self.root, etree.Entity, with_tail=False)
        return self.external

    def _text(self, name: str) -> str:
        if (entity := self.declared.get(name)) is None:
            return unescape(f"&{name};")
        if entity.system_url:
            self.external.append(entity.system_url)
            return " "
        self.length += len(entity.content or " ")
        limits.check_text_length(self.length)
        return _REFERENCE.sub(lambda inner: self._text(inner[1]), entity.content or "")


def _value(element: etree._Element) -> Value:
    pairs: list[tuple[str, Value]] = [
        (_name(key), text) for key, text in element.items() if not key.startswith(_SCHEMA_HINT)
    ]
    if not len(element) or any(text and not text.isspace() for text in _own_texts(element)):
        text = unwrap(_running_text(element).split("\n"))
        if text and pairs:
            return f"{text} ({'; '.join(f'{key}: {value}' for key, value in pairs)})"
        return Fields(pairs) if pairs else text
    counts = Counter(child.tag for child in element)
    for tag, run in groupby(element, lambda child: child.tag):
        children = list(run)
        values = [_value(child) for child in children]
        is_list = counts[tag] > 1 or (children[0].attrib and isinstance(values[0], Fields))
        pairs.append((tag, values if is_list else values[0]))
    return Fields(pairs)


def _own_texts(element: etree._Element) -> list[str | None]:
    return [element.text, *(child.tail for child in element)]


def _running_text(element: etree._Element) -> str:
    """Mixed content. Letters and digits on either side of an unknown tag do not run together."""
    parts = [element.text or ""]
    for child in element:
        text = _running_text(child)
        if child.tag in ("sup", "superscript", "sub", "subscript"):
            text = (superscript if child.tag.startswith("sup") else subscript)(text)
        elif child.tag in _STRUCK:
            text = struck_gap(parts[-1], text, child.tail or "")
        for part in filter(None, (text, child.tail)):
            seam = parts[-1][-1:] + part[0]
            is_apart = child.tag not in _STYLES | _STRUCK and seam.isascii() and seam.isalnum()
            parts.append(f" {part}" if is_apart and parts[-1] else part)
    return "".join(parts)


def _name(qualified: str) -> str:
    return qualified.rpartition("}")[2]
