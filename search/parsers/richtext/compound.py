"""The compound file that holds the streams of a .doc or .ppt file."""

import datetime
import io
import struct

from olefile import MAXREGSECT, OleFileIO

from search.parsers import faults
from search.parsers.archives import misnamed
from search.parsers.richtext.code_pages import codec_of
from search.text.dates import metadata_date

_SUMMARY = "\x05SummaryInformation"
_CODE_PAGE, _TITLE, _CREATED, _SAVED = 1, 2, 12, 13
_HEADER = struct.Struct("<30xH16xI24x109I")  # the sectors' size in bits, and those of the directory and the first FATs
_MAIN_STREAMS = {"WordDocument": ".doc", "PowerPoint Document": ".ppt", "Workbook": ".xls"}


class CompoundFile:
    def __init__(self, data: bytes, main_stream: str) -> None:
        self._size = len(data)
        self._file = _open(data)
        if self._file.exists("EncryptedPackage") or self._file.exists("\x09DRMContent"):
            raise faults.encrypted()
        if not self._file.exists(main_stream):
            for stream, suffix in _MAIN_STREAMS.items():
                if self._file.exists(stream):
                    raise misnamed(suffix)
        self.main = self.stream(main_stream)

    def stream(self, name: str) -> bytes:
        """Empty if there is none."""
        if not self._file.exists(name):
            return b""
        size = self._file.get_size(name)
        content: bytes = self._file.openstream(name).read() if size <= self._size else b""
        if len(content) < size:
            raise faults.truncated()
        return content

    def properties(self) -> tuple[str, datetime.date | None]:
        """The title and the date of the last save."""
        summary = self._file.getproperties(_SUMMARY, convert_time=True) if self.stream(_SUMMARY) else {}
        title = summary.get(_TITLE) or ""
        if isinstance(title, bytes):
            title = title.decode(codec_of(summary.get(_CODE_PAGE, 0) & 0xFFFF) or "cp1252", "replace")
        return title, metadata_date(summary.get(_SAVED)) or metadata_date(summary.get(_CREATED))


def _open(data: bytes) -> OleFileIO:
    """olefile passes over the sectors that a file has lost, and with them whole streams."""
    if len(data) < _HEADER.size:
        raise faults.truncated()
    size_bits, *needed = _HEADER.unpack_from(data)
    if any((len(data) >> size_bits) - 1 <= sector <= MAXREGSECT for sector in needed):
        raise faults.truncated()
    file = OleFileIO(io.BytesIO(data))
    if any(file.nb_sect <= sector <= MAXREGSECT for sector in file.fat):
        raise faults.truncated()
    return file
