"""Outlook's .msg files ([MS-OXMSG]), rewritten as MIME messages."""

import datetime
import io
import struct
from email.headerregistry import Address
from email.message import EmailMessage
from enum import IntEnum

import compressed_rtf
from olefile import OleFileIO

from search.parsers import faults, limits
from search.text.strings import decode, squeeze

_EPOCH = datetime.datetime(1601, 1, 1, tzinfo=datetime.UTC)
_RECIPIENT_HEADERS = {1: "To", 2: "Cc"}  # blind copies stay hidden
# The bytes before the properties of the file's message, of an attached message, and of a recipient or attachment.
_TOP_HEADER, _ATTACHED_HEADER, _PLAIN_HEADER = 32, 24, 8
_ATTACHED_MESSAGE = "__substg1.0_3701000D"


class _Tag(IntEnum):
    MESSAGE_CLASS = 0x001A
    SUBJECT = 0x0037
    SUBMIT_TIME = 0x0039
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    BODY = 0x1000
    RTF_BODY = 0x1009
    HTML_BODY = 0x1013
    NAME = 0x3001
    ADDRESS = 0x3003
    ATTACHMENT_DATA = 0x3701
    SHORT_FILENAME = 0x3704
    LONG_FILENAME = 0x3707
    SMTP_ADDRESS = 0x39FE
    SENDER_SMTP_ADDRESS = 0x5D01


class _Storage:
    """A message, recipient or attachment: a folder of the compound file, with a stream for each long property."""

    def __init__(self, file: OleFileIO, entry: object, path: tuple[str, ...], header: int) -> None:
        self._file, self._path = file, path
        self._entries = {kid.name: kid for kid in entry.kids}  # type: ignore[attr-defined]
        table = self._stream("__properties_version1.0")[header:]
        self.numbers = dict(struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16]))

    def children(self, prefix: str, header: int = _PLAIN_HEADER) -> list["_Storage"]:
        names = sorted(name for name in self._entries if name.startswith(prefix))
        return [_Storage(self._file, self._entries[name], (*self._path, name), header) for name in names]

    def binary(self, tag: _Tag) -> bytes:
        return self._stream(f"__substg1.0_{tag:04X}0102")

    def text(self, tag: _Tag) -> str:
        if wide := self._stream(f"__substg1.0_{tag:04X}001F"):
            return wide.decode("utf-16-le", "replace").rstrip("\0")
        return decode(self._stream(f"__substg1.0_{tag:04X}001E").rstrip(b"\0") or self.binary(tag))

    def _stream(self, name: str) -> bytes:
        return self._file.openstream([*self._path, name]).read() if name in self._entries else b""


def to_mime(data: bytes) -> EmailMessage:
    with OleFileIO(io.BytesIO(data)) as file:
        if not file.exists("__properties_version1.0"):
            raise ValueError("Another kind of compound file.")
        return _message(_Storage(file, file.root, (), _TOP_HEADER))


def _message(storage: _Storage) -> EmailMessage:
    message = EmailMessage()
    message["Subject"] = squeeze(storage.text(_Tag.SUBJECT))
    address = storage.text(_Tag.SENDER_SMTP_ADDRESS) or storage.text(_Tag.SENDER_ADDRESS)
    if sender := _person(storage.text(_Tag.SENDER_NAME), address):
        message["From"] = sender
    recipients = storage.children("__recip_version1.0_")
    for kind, header in _RECIPIENT_HEADERS.items():
        people = (
            _person(one.text(_Tag.NAME), one.text(_Tag.SMTP_ADDRESS) or one.text(_Tag.ADDRESS))
            for one in recipients
            if one.numbers.get(_Tag.RECIPIENT_TYPE, 1) & 0xF == kind
        )
        if listed := [person for person in people if person]:
            message[header] = listed
    if ticks := storage.numbers.get(_Tag.SUBMIT_TIME):
        message["Date"] = _EPOCH + datetime.timedelta(microseconds=ticks // 10)
    _set_body(message, storage)
    for attachment in storage.children("__attach_version1.0_"):
        if attached := attachment.children(_ATTACHED_MESSAGE, _ATTACHED_HEADER):
            message.add_attachment(_message(attached[0]))
        else:
            names = (attachment.text(tag) for tag in (_Tag.LONG_FILENAME, _Tag.SHORT_FILENAME, _Tag.NAME))
            name, data = squeeze(next(filter(None, names), "attachment")), attachment.binary(_Tag.ATTACHMENT_DATA)
            message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def _set_body(message: EmailMessage, storage: _Storage) -> None:
    if html := storage.text(_Tag.HTML_BODY):
        message.set_content(html, "html")
    elif text := storage.text(_Tag.BODY):
        message.set_content(text)
    elif packed := storage.binary(_Tag.RTF_BODY):
        limits.check_file_size(int.from_bytes(packed[4:8], "little"))
        message.set_content(compressed_rtf.decompress(packed), "text", "rtf")
    elif storage.text(_Tag.MESSAGE_CLASS).upper() == "IPM.NOTE.SMIME":
        raise faults.encrypted()
    else:
        message.set_content("")


def _person(name: str, address: str) -> Address | None:
    """Exchange gives colleagues a path in its directory, which is no address to show."""
    user, at, domain = squeeze(address).rpartition("@")
    if at:
        return Address(squeeze(name), user, domain)
    return Address(username=squeeze(name)) if name.strip() else None
