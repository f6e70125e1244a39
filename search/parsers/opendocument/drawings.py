"""What an OpenDocument frame shows: a picture, a chart, a formula or a form's control."""

from collections.abc import Callable, Iterable
from functools import cache
from urllib.parse import unquote

from lxml import etree

from search.core.blocks import Block
from search.parsers import limits
from search.parsers.elements import Element, by_name, name_of
from search.parsers.markup import flat_text, read_html
from search.parsers.opendocument.charts import chart_blocks
from search.parsers.opendocument.package import Package, attributes
from search.parsers.opendocument.styles import Styles
from search.parsers.pictures import Pictures
from search.parsers.richtext.fields import CHECK_BOXES
from search.parsers.unread import Omission, Unread

_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_UNREAD = {"object-ole": Omission.OBJECT, "applet": Omission.OBJECT, "plugin": Omission.RECORDING}
_UNREAD |= {"floating-frame": Omission.LINK}


def is_shape(element: Element) -> bool:
    return element.tag.startswith(_DRAWING)


class Drawings:
    """A picture or chart that the document shows again is not read again."""

    def __init__(self, package: Package, shared: Element, content: Element, pictures: Pictures, unread: Unread) -> None:
        self._package, self._pictures, self.unread = package, pictures, unread
        layers = map(attributes, shared.iterfind("{*}master-styles/{*}layer-set/*"))
        self._hidden_layers = {layer.get("name", "") for layer in layers if _is_off(layer)}
        controls = (control for form in content.iter("{*}forms") for control in form.iter("*"))
        self._controls = {attributes(control).get("id", ""): control for control in controls}
        self._seen: set[str] = set()
        self._object = cache(lambda path: package.xml(f"{path}/content.xml"))
        self._formula = cache(lambda path: _formula_text(self._object(path)))
        self._inline_length = 0

    def is_hidden(self, shape: Element) -> bool:
        stated = attributes(shape)
        return _is_off(stated) or stated.get("layer") in self._hidden_layers or stated.get("placeholder") == "true"

    def inline_text(self, shape: Element) -> str:
        """That of a formula or a control, which are read as part of their sentence."""
        text = ""
        if name_of(shape) == "control":
            text = _control_text(self._controls.get(attributes(shape).get("control", "")))
        elif (embedded := shape.find("{*}object")) is not None:
            own = embedded.find("{*}math")
            text = self._formula(_path(embedded)) if own is None else _formula_text(own)
        self._inline_length += len(text)
        limits.check_text_length(self._inline_length)
        return "" if self.is_hidden(shape) else text

    def blocks(
        self, shape: Element, styles: Styles, text: Callable[[Element, Element], Iterable[Block]]
    ) -> list[Block]:
        """`text` reads the paragraphs and tables of an element, which is the shape or lies in it."""
        if self.is_hidden(shape):
            return []
        if inline := self.inline_text(shape):
            return [Block("text", inline)]
        if name_of(shape) in ("g", "a"):
            return [block for member in filter(is_shape, shape) for block in self.blocks(member, styles, text)]
        children, properties = by_name(shape), styles.of_shape(shape)
        if "object" in children:
            return self._chart(_path(children["object"]))
        if omission := next((omission for name, omission in _UNREAD.items() if name in children), None):
            self.unread.add(omission)
            return []
        if "image" in children and "table" not in children:  # of several, the last is the one that any program can draw
            return [*self._picture(_path(children["image"]), properties), *text(children["image"], shape)]
        return [*text(children.get("text-box", shape), shape), *self.fill(properties, styles)]

    def fill(self, properties: dict[str, str], styles: Styles) -> list[Block]:
        if properties.get("fill") != "bitmap":
            return []
        return self._picture(_path(styles.get("fill-image", properties.get("fill-image-name", ""))), {})

    def _picture(self, path: str, properties: dict[str, str]) -> list[Block]:
        if not self._package.has(path):
            self.unread.add(Omission.LINK)
        elif any(digit in properties.get("clip", "") for digit in "123456789"):
            self.unread.add(Omission.CROPPED)  # the file keeps what the author cut off
        elif path not in self._seen:
            self._seen.add(path)
            return self._pictures.read(self._package.read(path))
        return []

    def _chart(self, path: str) -> list[Block]:
        if path in self._seen:
            return []
        if (chart := self._object(path).find("{*}body/{*}chart/{*}chart")) is None:
            self.unread.add(Omission.OBJECT)
            return []
        self._seen.add(path)
        return chart_blocks(chart, self.unread)


def _is_off(stated: dict[str, str]) -> bool:
    return stated.get("display") in ("none", "printer")


def _path(element: Element | None) -> str:
    return unquote(attributes(element).get("href", "")).removeprefix("./").rstrip("/")


def _formula_text(root: Element) -> str:
    """MathML, which is read as in a web page."""
    if name_of(root) != "math":
        return ""
    for element in root.iter("*"):
        element.tag = name_of(element)
        if len(element):
            element.text = None
        element.tail = None
    return flat_text(read_html(etree.tostring(root, encoding="unicode", method="html")))


def _control_text(control: Element | None) -> str:
    stated = attributes(control)
    if control is None or name_of(control) in ("hidden", "password") or "echo-char" in stated:
        return ""
    if name_of(control) in ("checkbox", "radio"):
        is_checked = stated.get("current-state") == "checked" or stated.get("current-selected") == "true"
        return f"{CHECK_BOXES[is_checked]} {stated.get('label', '')}".strip()
    chosen = [
        option.get("label", "") for option in map(attributes, control) if option.get("current-selected") == "true"
    ]
    return ", ".join(chosen) or stated.get("current-value") or stated.get("label", "")
