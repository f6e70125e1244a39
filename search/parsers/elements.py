"""XML elements and attributes by their local names, since the editions of an office format differ in namespaces."""

from functools import cache

from lxml.etree import _Element as Element

__all__ = ["Element", "attribute", "by_name", "integer", "is_on", "is_true", "name_of", "reference", "value"]

_RELATIONSHIPS = (
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    "http://purl.oclc.org/ooxml/officeDocument/relationships",
)


@cache
def _split(tag: str) -> tuple[str, str]:
    namespace, brace, name = tag.rpartition("}")
    return namespace + brace, name


def name_of(element: Element) -> str:
    return _split(element.tag)[1]


def by_name(parent: Element | None) -> dict[str, Element]:
    """The children of an element of properties."""
    return {} if parent is None else {name_of(child): child for child in parent.iterchildren("*")}


def attribute(element: Element | None, name: str) -> str:
    """An attribute in the element's own namespace, as Word writes them, or in none, as drawings do."""
    return "" if element is None else element.get(_split(element.tag)[0] + name) or element.get(name, "")


def value(parent: Element | None, path: str = "") -> str:
    """The attribute `val`, of the element itself or of the one at `path`."""
    return attribute(parent.find(path) if path and parent is not None else parent, "val")


def reference(element: Element, name: str = "id") -> str:
    """The relationship that an attribute such as `r:id` names."""
    return "".join(element.get(f"{{{namespace}}}{name}", "") for namespace in _RELATIONSHIPS)


def integer(text: str | None, default: int = 0) -> int:
    try:
        return int(text or default)
    except ValueError:
        return default


def is_on(switch: Element | None) -> bool:
    """A switch such as `<w:b/>` is on unless its value says otherwise."""
    return switch is not None and value(switch) not in ("0", "false", "off")


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")
