"""What a drawing shows: pictures, charts, SmartArt, WordArt and text boxes, in DrawingML or the older VML."""

import io
import re
from collections.abc import Callable, Iterable, Iterator

from PIL import Image

from search.core.blocks import Block
from search.parsers import limits
from search.parsers.elements import Element, is_true, name_of, reference
from search.parsers.ooxml.charts import chart_blocks
from search.parsers.ooxml.parts import Part
from search.parsers.ooxml.smartart import smartart_blocks
from search.parsers.ooxml.text import body_text
from search.parsers.pictures import Pictures
from search.parsers.unread import Omission, Unread

_INVISIBLE = re.compile(r"visibility:\s*hidden")
_READABLE = re.compile(r"/(?:picture|chart|chartex|diagram|lockedCanvas|wordprocessing(?:Shape|Group|Canvas))$")

Crop = tuple[float, ...]  # the shares cut from the left, top, right and bottom


def is_hidden(shape: Element) -> bool:
    if _INVISIBLE.search(shape.get("style", "")):
        return True
    for child in shape.iterchildren("*"):
        properties = child.find("{*}cNvPr") if name_of(child).startswith("nv") else child
        if properties is not None and name_of(properties) in ("cNvPr", "docPr"):
            return is_true(properties.get("hidden"))
    return False


class Graphics:
    """Reads the drawings of one document. A part that it shows again is not read again."""

    def __init__(self, pictures: Pictures, unread: Unread) -> None:
        self.pictures = pictures
        self.unread = unread
        self._seen: set[tuple[Part, Crop]] = set()
        self._chart_length = 0

    def blocks(
        self, element: Element, part: Part, text_box: Callable[[Element], Iterable[Block]] = lambda _box: ()
    ) -> Iterator[Block]:
        if is_hidden(element):
            return
        match name_of(element):
            case "txbxContent":
                yield from text_box(element)
            case "txBody":
                yield Block("text", body_text(element, self.unread))
            case "textpath":
                yield Block("text", element.get("string", ""))
            case "blip":
                margins = next(element.itersiblings("{*}srcRect"), element)
                crop = tuple(_share(margins.get(side, "0"), 100_000) for side in "ltrb")
                yield from self._picture(part.target(reference(element, "embed")), crop)
            case "imagedata" if relationship := reference(element):
                crop = tuple(_vml_share(element.get(f"crop{side}", "0")) for side in ("left", "top", "right", "bottom"))
                yield from self._picture(part.target(relationship), crop)
            case "chart":
                yield from self._chart(part.target(reference(element)))
            case "relIds":
                if model := self._unseen(part.target(reference(element, "dm")), Omission.GRAPHIC):
                    yield from smartart_blocks(model.xml(), self.unread)
            case "videoFile" | "audioFile" | "wavAudioFile" | "quickTimeFile":
                self.unread.add(Omission.RECORDING)
            case "object" | "contentPart":
                self.unread.add(Omission.OBJECT)
            case "graphicData" if (kind := element.get("uri")) and not _READABLE.search(kind):
                self.unread.add(Omission.OBJECT)
            case _:
                for child in element.iterchildren("*"):
                    yield from self.blocks(child, part, text_box)

    def _unseen(self, part: Part | None, omission: Omission, crop: Crop = ()) -> Part | None:
        if part is None:
            self.unread.add(omission)
        elif (part, crop) not in self._seen:
            self._seen.add((part, crop))
            return part
        return None

    def _chart(self, part: Part | None) -> Iterator[Block]:
        if chart := self._unseen(part, Omission.GRAPHIC):
            for block in chart_blocks(chart.xml(), self.unread):
                self._chart_length += len(block.text)
                limits.check_text_length(self._chart_length)
                yield block
            for notes in chart.related("chartUserShapes"):
                if self._unseen(notes, Omission.GRAPHIC):
                    yield from (Block("text", body_text(body, self.unread)) for body in notes.xml().iter("{*}txBody"))

    def _picture(self, part: Part | None, crop: Crop) -> list[Block]:
        picture = self._unseen(part, Omission.LINK, crop)
        if picture is None:
            return []
        if (shown := _cropped(picture.read(), crop)) is None:
            self.unread.add(Omission.CROPPED)
            return []
        return self.pictures.read(shown)


def _share(text: str, whole: int) -> float:
    """Strict files write a percentage. A negative margin adds blank space."""
    return max(0, float(text[:-1]) / 100 if text.endswith("%") else float(text) / whole)


def _vml_share(text: str) -> float:
    return _share(text[:-1], 65_536) if text.endswith("f") else _share(text, 1)


def _cropped(data: bytes, crop: Crop) -> bytes | None:
    """The file keeps what the author cut off a picture. None if it cannot be cut here."""
    if not any(crop):
        return data
    left, top, right, bottom = crop
    try:
        image = Image.open(io.BytesIO(data), formats=["BMP", "GIF", "JPEG", "PNG", "TIFF", "WEBP"])
        width, height = image.size
        if width * height > limits.MAX_PIXELS:
            return None
        shown = image.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))
        shown.convert("RGBA").save(stream := io.BytesIO(), "PNG", compress_level=1)
    except (OSError, ValueError, SystemError, Image.DecompressionBombError):
        return None
    return stream.getvalue()
