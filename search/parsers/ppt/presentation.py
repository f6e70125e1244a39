"""Where a .ppt file's slides are. A save may add to the file and leave deleted slides in it, so it is never scanned."""

from dataclasses import dataclass, field

from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import faults, limits
from search.parsers.ppt.records import Type, extension, wide_text
from search.parsers.richtext.compound import CompoundFile
from search.parsers.richtext.officeart import DRAWING_GROUP, PictureStore, Record, record_at

SLIDES, MASTERS, NOTES = range(3)
MAX_SHAPES = 200_000

_ENCRYPTED = 0xF3D1C4DF
_PLAIN_EDIT_BYTES = 28  # an encrypted file's has one field more
_SHAPE_HEADER = b"\x0f\x00\x04\xf0"

TextRecords = list[Record]  # those that follow a text's header


@dataclass
class Sheet:
    """A slide, a master or a page of notes."""

    record: Record
    outline: dict[int, TextRecords] = field(default_factory=dict)  # its placeholders' texts, which are stored apart


class Presentation:
    def __init__(self, compound: CompoundFile) -> None:
        self._stream = compound.main
        if compound.stream("Header"):
            raise Problem(_("The file is in the format of PowerPoint 95 or earlier. Open it and save it as .pptx."))
        user = record_at(compound.stream("Current User"), 0)
        edit = record_at(self._stream, user.number(8))
        if user.number(4) == _ENCRYPTED or compound.stream("EncryptedSummary"):
            raise faults.encrypted()
        if edit.type != Type.EDIT:
            raise ValueError("The last save is missing.")
        if len(edit.body) > _PLAIN_EDIT_BYTES and edit.number(_PLAIN_EDIT_BYTES):
            raise faults.encrypted()
        if self._stream.count(_SHAPE_HEADER) > MAX_SHAPES:
            raise limits.too_many_elements()
        self._places = self._directory(user.number(8))
        self._taken: set[int] = set()
        self.document = self._take(edit.number(16))
        if self.document.type != Type.DOCUMENT:
            raise ValueError("The document's record is missing.")
        self.fonts = dict(
            enumerate(map(wide_text, self.document.find(Type.ENVIRONMENT, Type.FONTS).children(Type.FONT)))
        )
        self.pictures = PictureStore(self.document.find(Type.DRAWING_GROUP, DRAWING_GROUP), compound.stream("Pictures"))

    def sheets(self, kind: int) -> dict[int, Sheet]:
        """By their identifiers, in the order of the show."""
        sheets: dict[int, Sheet] = {}
        sheet, text = Sheet(Record()), TextRecords()
        listed = next((each for each in self.document.children(Type.SLIDE_LIST) if each.instance == kind), Record())
        for record in listed.children():
            if record.type == Type.SLIDE_ENTRY:
                sheet = sheets[record.number(12)] = Sheet(self._take(record.number()))
                if len(sheets) > limits.MAX_PAGES:
                    raise limits.too_many_elements()
            elif record.type == Type.TEXT_HEADER:
                text = sheet.outline[len(sheet.outline)] = [record]
            else:
                text.append(record)
        for record in extension(self.document.find(Type.INFO_LIST), 9).find(Type.OUTLINE_NUMBERING).children():
            if record.type == Type.OUTLINE_NUMBERING_HEADER:
                text = sheets[record.number()].outline.get(record.instance, []) if record.number() in sheets else []
            else:
                text.append(record)
        return sheets

    def _take(self, identity: int) -> Record:
        """Each is given out once, however often the file lists it."""
        place = self._places.get(identity)
        if place is None or place in self._taken:
            return Record()
        self._taken.add(place)
        return record_at(self._stream, place)

    def _directory(self, place: int) -> dict[int, int]:
        """Each save lists the records that it wrote, and points to the save before it."""
        places: dict[int, int] = {}
        entries = 0
        while (edit := record_at(self._stream, place)).type == Type.EDIT:
            directory, at = record_at(self._stream, edit.number(12)), 0
            entries += 1 + len(directory.body) // 4
            if entries > limits.MAX_LINES:
                raise limits.too_many_elements()
            while at < len(directory.body):
                count, first = divmod(directory.number(at), 1 << 20)
                for index in range(min(count, (len(directory.body) - at) // 4)):
                    places.setdefault(first + index, directory.number(at + 4 + 4 * index))
                at += 4 + 4 * count
            if edit.number(8) >= place:
                break
            place = edit.number(8)
        return places
