"""PowerPoint slides: each one's title, its shapes in reading order, then its notes. Hidden slides are left out."""

from search.core.blocks import Parsed
from search.parsers.archives import office_properties, open_archive
from search.parsers.decks import Deck
from search.parsers.elements import reference
from search.parsers.ooxml.parts import Package, check_kind
from search.parsers.pptx.slides import SlideReader


def parse(data: bytes) -> Parsed:
    package = Package(open_archive(data))
    presentation = package.main.xml()
    check_kind(presentation, ".pptx")
    deck = Deck()
    reader = SlideReader(presentation, deck)
    slides = dict.fromkeys(package.main.target(reference(each)) for each in presentation.iterfind("{*}sldIdLst/*"))
    for page, slide in enumerate(slides, 1):
        if slide is None:
            raise ValueError("a slide is missing")
        reader.read(slide, page)
    return deck.parsed(*office_properties(package.archive))
