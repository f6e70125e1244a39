"""PowerPoint 97–2003 presentations ([MS-PPT]): each slide's title, shapes and notes. Hidden slides are left out."""

from search.core.blocks import Parsed
from search.parsers.archives import COMPOUND_FILE
from search.parsers.decks import Deck
from search.parsers.ppt.presentation import Presentation
from search.parsers.ppt.slides import SlideReader
from search.parsers.richtext.compound import CompoundFile
from search.parsers.richtext.disguises import parse_disguised


def parse(data: bytes) -> Parsed:
    if not data.startswith(COMPOUND_FILE):
        return parse_disguised(data)
    compound, deck = CompoundFile(data, "PowerPoint Document"), Deck()
    SlideReader(Presentation(compound), deck).read()
    return deck.parsed(*compound.properties())
