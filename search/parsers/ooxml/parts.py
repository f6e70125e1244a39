"""The parts of an Office file, and the relationships that lead from one to another (ECMA-376, part 2)."""

import posixpath
import re
import zipfile
from functools import cached_property
from urllib.parse import unquote

from lxml import etree

from search.parsers.archives import misnamed, read_xml
from search.parsers.elements import Element, name_of

# Extensions that are read here: Word's shapes, groups and canvases, slides' equations, newer charts and VML.
_UNDERSTOOD = re.compile(r"wp[sgc]|wp14|a14|cx\d*|v")
_SUFFIXES = {"document": ".docx", "presentation": ".pptx", "workbook": ".xlsx"}  # by the main part's root


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self._names = {unquote(name).lower(): name for name in archive.namelist()}
        self._parts: dict[str, Part] = {}
        self.main = Part(self, "").related("officeDocument")[0]

    def part(self, path: str) -> "Part | None":
        """Paths are URLs, in which case does not matter."""
        name = self._names.get(unquote(posixpath.normpath(path)).lstrip("/").lower())
        return None if name is None else self._parts.setdefault(name, Part(self, name))

    @cached_property
    def content_types(self) -> dict[str, str]:
        """By a part's path or extension."""
        entries = Part(self, "[Content_Types].xml").xml().iterchildren("*")
        return {
            each.get("PartName", each.get("Extension", "")).lower(): each.get("ContentType", "") for each in entries
        }


class Part:
    def __init__(self, package: Package, name: str) -> None:
        self.package = package
        self.name = name

    @property
    def content_type(self) -> str:
        types, name = self.package.content_types, self.name.lower()
        return types.get(f"/{name}") or types.get(name.rpartition(".")[2], "")

    def read(self) -> bytes:
        return self.package.archive.read(self.name)

    def xml(self) -> Element:
        """The content, with one form kept of whatever is stored in several."""
        root = read_xml(self.package.archive, self.name)
        for alternatives in list(root.iter("{*}AlternateContent")):
            forms = list(alternatives.iterchildren("{*}Choice", "{*}Fallback"))
            chosen = next(filter(_is_understood, forms), forms[0] if forms else None)
            for form in forms:
                if form is not chosen:
                    form.clear()
        etree.strip_tags(root, "{*}AlternateContent", "{*}Choice", "{*}Fallback")
        return root

    def target(self, relationship: str) -> "Part | None":
        """None if it is missing, or outside the file."""
        return self._relationships.get(relationship, ("", None))[1]

    def related(self, kind: str) -> "list[Part]":
        return [part for its_kind, part in self._relationships.values() if part and its_kind.lower() == kind.lower()]

    def related_xml(self, kind: str) -> Element:
        """An empty element stands for a part that the file does without."""
        return parts[0].xml() if (parts := self.related(kind)) else etree.Element(kind)

    @cached_property
    def _relationships(self) -> "dict[str, tuple[str, Part | None]]":
        folder, file = posixpath.split(self.name)
        listing = self.package.part(posixpath.join(folder, "_rels", f"{file}.rels"))
        return {
            entry.get("Id", ""): (
                entry.get("Type", "").rpartition("/")[2],
                self.package.part(posixpath.join(folder, entry.get("Target", "").replace("\\", "/"))),
            )
            for entry in (listing.xml().iterchildren("*") if listing else ())
            if entry.get("TargetMode") != "External"
        }


def check_kind(root: Element, suffix: str) -> None:
    """Refuse one Office program's file under another's extension."""
    if (actual := _SUFFIXES[name_of(root)]) != suffix:
        raise misnamed(actual)


def _is_understood(form: Element) -> bool:
    return name_of(form) == "Fallback" or all(map(_UNDERSTOOD.fullmatch, form.get("Requires", "").split()))
