"""A mail message: its sender, recipients and body. `containers` makes documents of its attachments."""

from email.message import EmailMessage

from search.core.blocks import Block, Parsed
from search.messages import Message
from search.messages import gettext_noop as _
from search.parsers import plain, rtf
from search.parsers.kinds import is_document
from search.parsers.mail.mime import Contents, bytes_of, read_message, sent_date, text_of
from search.parsers.markup import element_blocks, read_html
from search.parsers.markup.unread import unread_markup
from search.parsers.pictures import Pictures

_SHOWN_HEADERS = ("From", "To", "Cc")
_NAMES_LISTED = 5


def parse(data: bytes) -> Parsed:
    message = read_message(data)
    contents, subject, date = Contents(message), str(message.get("Subject", "")), sent_date(message)
    headers = [f"{name}: {message[name]}" for name in _SHOWN_HEADERS if message[name]]
    if date:
        headers.append(f"Date: {date.isoformat()}")
    blocks = [Block("heading", subject, 1), Block("text", "\n".join(headers))]
    bodies = [_read_body(part) for part in contents.bodies]
    blocks += [block for body in bodies for block in body.blocks]
    pictures = Pictures()
    for picture in contents.pictures:
        blocks += pictures.read(picture)
    unread = [*(note for body in bodies for note in body.unread), *pictures.unread]
    if names := [name for name, _data in contents.attachments if not is_document(name)]:
        listed = ", ".join(names[:_NAMES_LISTED]) + (", …" if len(names) > _NAMES_LISTED else "")
        unread.append(Message(_("These attachments were not read: %(names)s."), {"names": listed}))
    return Parsed(blocks, subject, date, tuple(unread))


def _read_body(part: EmailMessage) -> Parsed:
    match part.get_content_subtype():
        case "html":
            root = read_html(text_of(part))
            unread = unread_markup(root)
            return Parsed(element_blocks(root), unread=unread)
        case "rtf":
            return rtf.parse(bytes_of(part))
        case _:
            return plain.parse(text_of(part))
