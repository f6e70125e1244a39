"""PowerPoint slides: each one's title, its shapes in reading order, then its notes. Hidden slides are left out."""

from dataclasses import replace

from search.core.blocks import Parsed
from search.parsers.archives import office_properties, open_archive
from search.parsers.elements import reference
from search.parsers.limits import check_text_length
from search.parsers.ooxml.graphics import Graphics
from search.parsers.ooxml.parts import Package, check_kind
from search.parsers.pictures import Pictures
from search.parsers.pptx.slides import SlideReader
from search.parsers.titles import choose_title
from search.parsers.unread import Unread


def parse(data: bytes) -> Parsed:
    package = Package(open_archive(data))
    presentation = package.main.xml()
    check_kind(presentation, ".pptx")
    pictures, unread = Pictures(), Unread()
    reader = SlideReader(presentation, Graphics(pictures, unread))
    slides = dict.fromkeys(package.main.target(reference(each)) for each in presentation.iterfind("{*}sldIdLst/*"))
    blocks, length = [], 0
    for page, slide in enumerate(slides, 1):
        if slide is None:
            raise ValueError("a slide is missing")
        for block in reader.blocks(slide):
            if block.text:
                check_text_length(length := length + len(block.text))
                blocks.append(replace(block, page=page))
    title, date = office_properties(package.archive)
    title = choose_title(title, [block for block in blocks if block.page == blocks[0].page])
    return Parsed(blocks, title, date, pictures.unread + unread.messages())
