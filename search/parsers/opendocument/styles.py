"""An OpenDocument part's styles, and the look of text that results from them."""

from functools import cache
from typing import NamedTuple

from search.parsers import limits
from search.parsers.elements import Element, name_of
from search.parsers.opendocument.package import attributes

MIN_RAISE = 15  # in hundredths of the font's height, for text that keeps its size
BOLD = ("bold", "600", "700", "800", "900")


_SIDES = {"super": 1, "sub": -1}


class Look(NamedTuple):
    font: str = ""
    position: int = 0
    bold: bool = False
    struck: bool = False
    hidden: bool = False


class Styles:
    """Those that the file shares, and the part's automatic ones, which hold its direct formatting."""

    def __init__(self, shared: Element, part: Element) -> None:
        groups = [*shared.iterfind("{*}styles"), *part.iterfind("{*}automatic-styles")]
        self._styles: dict[tuple[str, str], Element] = {}
        for style in (style for group in groups for style in group.iterchildren("*")):
            stated = attributes(style)
            self._styles[stated.get("family", name_of(style)), stated.get("name", "")] = style
        faces = (attributes(face) for root in (shared, part) for face in root.iterfind("{*}font-face-decls/*"))
        self._fonts = {face.get("name", ""): face.get("font-family", "") for face in faces}
        self.outline = shared.find("{*}styles/{*}outline-style")
        self.properties = cache(self._properties)
        self.look = cache(self._look)

    def get(self, kind: str, name: str) -> Element | None:
        """`kind` is a style's family, or else its element's name."""
        return self._styles.get((kind, name))

    def of_shape(self, shape: Element) -> dict[str, str]:
        name = attributes(shape).get("style-name", "")
        return self.properties("graphic", name) or self.properties("presentation", name)

    def _properties(self, family: str, name: str) -> dict[str, str]:
        """With those that it inherits. `role` is the name of the nearest shared style, in lower case."""
        lineage: dict[str, Element] = {}
        while name and name not in lineage and len(lineage) < limits.MAX_DEPTH and (family, name) in self._styles:
            lineage[name] = self._styles[family, name]
            name = attributes(lineage[name]).get("parent-style-name", "")
        properties: dict[str, str] = {}
        for name, style in reversed(lineage.items()):
            own = attributes(style)
            for group in style.iterchildren("*"):
                own |= attributes(group)
            if "font-name" in own:
                own["font-family"] = self._fonts.get(own["font-name"], own["font-name"])
            if name_of(next(style.iterancestors())) == "styles":
                own["role"] = name.replace("_20_", " ").lower()
                if family == "paragraph":  # a caption's style is bold, and it is no heading
                    own.pop("font-weight", None)
            properties |= own
        return properties

    def _look(self, family: str, name: str, outer: Look) -> Look:
        properties, look = self.properties(family, name), outer
        if font := properties.get("font-family"):
            look = look._replace(font=font.partition(",")[0].strip("'\""))
        if position := properties.get("text-position", "").split():
            look = look._replace(position=side_of(*position[:2]))
        if weight := properties.get("font-weight"):
            look = look._replace(bold=weight in BOLD)
        if line := properties.get("text-line-through-style") or properties.get("text-line-through-type"):
            look = look._replace(struck=line != "none")
        if display := properties.get("display"):
            look = look._replace(hidden=display == "none")
        return look


def side_of(height: str, size: str = "100%") -> int:
    if height in _SIDES:
        return _SIDES[height]
    share = float(height.removesuffix("%"))
    return (share > 0) - (share < 0) if size != "100%" or abs(share) >= MIN_RAISE else 0
