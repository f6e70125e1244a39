"""Layouts and masters, from whose placeholders a slide's shapes inherit their places and their lists' styles."""

from search.parsers.elements import Element
from search.parsers.ooxml.parts import Part

TITLES = ("title", "ctrTitle")
_MASTER_ROLES = {"ctrTitle": "title", "subTitle": "body", "obj": "body"}


def role_of(shape: Element) -> str:
    """The type of a placeholder, and nothing for any other shape."""
    placeholder = _placeholder(shape)
    return "" if placeholder is None else placeholder.get("type", "obj")


class Layout:
    """A layout over its master, or a master by itself."""

    def __init__(self, part: Part, master: "Layout | None" = None) -> None:
        self.part = part
        self.master = master
        self.root = part.xml()
        shapes = [shape for shape in self.root.iterfind("{*}cSld/{*}spTree/*") if role_of(shape)]
        self._by_index = {_index(shape): shape for shape in reversed(shapes)}
        self._by_role = {role_of(shape): shape for shape in reversed(shapes)}

    def lineage(self, shape: Element) -> list[Element]:
        """The shape, and the placeholders that it inherits from."""
        if not (role := role_of(shape)):
            return [shape]
        if self.master is None:
            parent = self._by_role.get(_MASTER_ROLES.get(role, role))
            return [shape] if parent is None else [shape, parent]
        parent = self._by_index.get(_index(shape), self._by_role.get(role))
        return self.master.lineage(shape) if parent is None else [shape, *self.master.lineage(parent)]

    def list_styles(self, shape: Element) -> list[Element]:
        styles = [style for each in self.lineage(shape) for style in each.iterfind("{*}txBody/{*}lstStyle")]
        if role_of(shape) in ("body", "obj") and self.master:
            styles += self.master.root.iterfind("{*}txStyles/{*}bodyStyle")
        return styles


def _placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _index(shape: Element) -> str:
    placeholder = _placeholder(shape)
    return "" if placeholder is None else placeholder.get("idx", "0")
