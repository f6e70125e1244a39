"""The parts of a MIME message, sorted into body, pictures and attachments."""

import datetime
import email
import email.policy
import mimetypes
from email.headerregistry import BaseHeader
from email.message import EmailMessage
from typing import cast

import webencodings

from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import faults, limits
from search.parsers.archives import COMPOUND_FILE
from search.parsers.kinds import IMAGE_SUFFIXES, suffix_of
from search.parsers.mail import outlook
from search.text.strings import decode

_MAX_HEADER_CHARS = 10_000  # the parser's time grows faster than a header's length
_MAX_LINES = 2_000_000  # more than the largest file has in base64
_BODY_TYPES = ("text/html", "text/plain", "text/rtf")
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_SIGNATURE_TYPES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_USUAL_HEADERS = ("From", "To", "Subject", "Date", "Content-Type")


def read_message(data: bytes) -> EmailMessage:
    """From a file in the Internet's format or in Outlook's."""
    if data.startswith(COMPOUND_FILE):
        return outlook.to_mime(data)
    if data.count(b"\n") > _MAX_LINES or data.count(b"\n--") > limits.MAX_MEMBERS:
        raise limits.too_many_elements()
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_POLICY)
    if not any(name in message for name in _USUAL_HEADERS):
        raise Problem(_("The file is not a mail message: it has no sender, subject or date."))
    return message


def bytes_of(part: EmailMessage) -> bytes:
    return cast(bytes | None, part.get_payload(decode=True)) or b""


def text_of(part: EmailMessage) -> str:
    label = part.get_content_charset("")
    encoding = webencodings.lookup(label) if label != "us-ascii" else None  # which programs write by default
    return decode(bytes_of(part), encoding.codec_info.name if encoding else "")


def sent_date(message: EmailMessage) -> datetime.date | None:
    sent: datetime.datetime | None = getattr(message["Date"], "datetime", None)
    return sent.date() if sent else None


def file_name(message: EmailMessage) -> str:
    """For a message that is inside a mailbox or another message."""
    return f"{str(message.get('Subject', '')).strip()[:100] or 'message'}.eml"


class Contents:
    def __init__(self, message: EmailMessage) -> None:
        self.bodies: list[EmailMessage] = []
        self.pictures: list[bytes] = []
        self.attachments: list[tuple[str, bytes]] = []
        if message.get_content_type() in _ENCRYPTED_TYPES:
            raise faults.encrypted()
        self._sort(message)

    def _sort(self, part: EmailMessage) -> None:
        kind, name = part.get_content_type(), part.get_filename()
        children = cast(list[EmailMessage], part.get_payload()) if part.is_multipart() else []
        if kind == "message/rfc822" and children:
            self.attachments.append((file_name(children[0]), children[0].as_bytes(policy=_UNCHANGED)))
        elif kind == "multipart/alternative" and children:
            self._sort(_richest(children))
        elif children:
            for child in children:
                self._sort(child)
        elif kind in _BODY_TYPES and not name:
            self.bodies.append(part)
        elif _is_picture(name or "", kind):
            self.pictures.append(bytes_of(part))
        elif kind not in _SIGNATURE_TYPES:
            self.attachments.append((name or f"attachment{mimetypes.guess_extension(kind) or ''}", bytes_of(part)))


def _is_picture(name: str, kind: str) -> bool:
    """A drawing such as `plan.dwg` has a picture's media type too."""
    suffix = suffix_of(name)
    return suffix in IMAGE_SUFFIXES | {".gif"} if suffix else kind.startswith("image/")


def _richest(alternatives: list[EmailMessage]) -> EmailMessage:
    """They come plainest first (RFC 2046)."""
    readable = [
        part
        for part in alternatives
        if part.is_multipart() or (part.get_content_type() in _BODY_TYPES and bytes_of(part).strip())
    ]
    return (readable or alternatives)[-1]


def _header(name: str, value: str) -> BaseHeader:
    """Older programs put their own encoding's bytes into headers."""
    value = value[:_MAX_HEADER_CHARS]
    if not value.isascii():
        value = decode(value.encode(errors="surrogateescape"))
    return email.policy.default.header_factory(name, value)


_POLICY = email.policy.default.clone(header_factory=_header)
_UNCHANGED = email.policy.default.clone(refold_source="none")
