"""The types of a .ppt file's records ([MS-PPT] 2.13.24)."""

from enum import IntEnum

from search.parsers.richtext.officeart import Record


class Type(IntEnum):
    DOCUMENT = 1000
    DOCUMENT_ATOM = 1001
    SLIDE = 1006
    SLIDE_ATOM = 1007
    ENVIRONMENT = 1010
    SLIDE_ENTRY = 1011
    SHOW_SETTINGS = 1017
    DRAWING_GROUP = 1035
    DRAWING = 1036
    INFO_LIST = 2000
    FONTS = 2005
    OBJECT_REFERENCE = 3009
    PLACEHOLDER = 3011
    OUTLINE_REFERENCE = 3998
    TEXT_HEADER = 3999
    WIDE_TEXT = 4000
    TEXT_STYLE = 4001
    NARROW_TEXT = 4008
    TEXT_NUMBERING = 4012
    OUTLINE_NUMBERING = 4014
    OUTLINE_NUMBERING_HEADER = 4015
    FONT = 4023
    STRING = 4026
    SLIDE_NUMBER = 4056
    MARGINS = 4057
    MARGINS_ATOM = 4058
    SLIDE_LIST = 4080
    EDIT = 4085
    DATE_TIME = 4087
    DATE = 4088
    HEADER = 4089
    FOOTER = 4090
    FORMATTED_DATE = 4117
    TAGS = 5000
    BINARY_TAG = 5002
    TAG_DATA = 5003
    DIRECTORY = 6002
    COMMENT = 12000
    CLIENT_TEXT = 0xF00D
    CHILD_ANCHOR = 0xF00F
    CLIENT_ANCHOR = 0xF010
    CLIENT_DATA = 0xF011


def wide_text(record: Record) -> str:
    return bytes(record.body).decode("utf-16-le", "replace").partition("\0")[0]


def extension(parent: Record, version: int) -> Record:
    """What a later version of PowerPoint added to a record: 9 is PowerPoint 2000, and 10 is 2002."""
    for tag in parent.find(Type.TAGS).children(Type.BINARY_TAG):
        if wide_text(tag.find(Type.STRING)) == f"___PPT{version}":
            return tag.find(Type.TAG_DATA)
    return Record()
