"""The messages of an mbox file, and the attachments of a message."""

import hashlib
import re

from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import limits
from search.parsers.containers.entry import Entry
from search.parsers.mail.mime import Contents, file_name, read_message, sent_date

# A body's line can start with "From " too, but no header follows it.
_SEPARATOR = re.compile(rb"^From [^\n]{0,300}\d\d:\d\d[^\n]{0,40}\n(?=[\w-]+:)", re.MULTILINE)
_ESCAPED_FROM = re.compile(rb"^>(?=>*From )", re.MULTILINE)
_HEADERS_END = re.compile(rb"\n\r?\n|\Z")
_MESSAGE_ID = re.compile(rb"^message-id:\s*(<[^<>]+>)", re.IGNORECASE | re.MULTILINE)  # `email` fails on odd ones
_EXPUNGED = 0x8  # Thunderbird keeps a deleted message in the file until the folder is compacted
_DISCARDED_LABELS = {"Spam", "Trash"}  # in Gmail's export


def list_messages(data: bytes) -> list[Entry]:
    """Each is named by its date, subject and identity, so that no name passes to another as the mailbox changes."""
    messages = _SEPARATOR.split(data, limits.MAX_MEMBERS + 1)[1:]
    if not messages:
        raise Problem(_("The file is not a mailbox: no message in it starts with a “From” line."))
    if len(messages) > limits.MAX_MEMBERS:
        raise limits.too_many_members()
    entries = []
    for raw in messages:
        head = _HEADERS_END.split(raw, 1)[0]
        headers, message_id = read_message(head), _MESSAGE_ID.search(head)
        is_expunged = int(str(headers.get("X-Mozilla-Status", "0")), 16) & _EXPUNGED
        if is_expunged or _DISCARDED_LABELS.intersection(str(headers.get("X-Gmail-Labels", "")).split(",")):
            continue
        identity = message_id[1] if message_id else raw.rstrip()
        subject, digest = file_name(headers).removesuffix(".eml"), hashlib.sha256(identity).hexdigest()[:8]
        name = f"{sent_date(headers) or ''} {subject} {digest}.eml"
        entries.append(Entry.from_bytes(name, _ESCAPED_FROM.sub(b"", raw)))
    return entries


def list_attachments(data: bytes) -> list[Entry]:
    return [Entry.from_bytes(name, content) for name, content in Contents(read_message(data)).attachments]
