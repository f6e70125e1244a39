"""Scans, photographs and screenshots, read by text recognition. Each frame of a TIFF file is a page."""

import io
import math

from PIL import Image, ImageOps

from search.core.blocks import Parsed
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import faults, limits
from search.parsers.pdf import ocr, page_blocks
from search.parsers.titles import choose_title


def parse(data: bytes) -> Parsed:
    if not ocr.is_installed():
        raise faults.needs_ocr()
    Image.MAX_IMAGE_PIXELS = None  # checked below, for every frame
    image = Image.open(io.BytesIO(data), formats=["BMP", "JPEG", "PNG", "TIFF", "WEBP"])
    count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    ocr.admit(count)
    pages = []
    for frame in range(count):
        image.seek(frame)
        if image.width * image.height > limits.MAX_PIXELS:
            raise Problem(
                _("The image has more than the limit of %(limit)s million pixels. Save it at a smaller size."),
                limit=limits.MAX_PIXELS // 10**6,
            )
        pages.append(ocr.read(_on_paper(image), frame + 1))
    blocks = page_blocks(pages)
    return Parsed(blocks, choose_title("", blocks))


def _on_paper(image: Image.Image) -> Image.Image:
    """Upright, opaque, in eight bits, and no larger than the engine needs."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda value: value / 257)
    scale = min(1, ocr.SIDE / math.sqrt(image.width * image.height), ocr.LONGEST_SIDE / max(image.size))
    image = image.convert("RGBA").resize((math.ceil(image.width * scale), math.ceil(image.height * scale)))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
