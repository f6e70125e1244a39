"""What a file of markup shows and its blocks lack."""

from collections.abc import Iterable

from lxml.html import HtmlElement

from search.messages import Message
from search.messages import gettext_noop as _
from search.parsers.markup.styles import STRUCK

_NAMES_LISTED = 5
_NAME_CHARS = 100


def unread_markup(root: HtmlElement, included: Iterable[str] = ()) -> tuple[Message, ...]:
    """`included` names the files and addresses that the document asks for, which are never opened."""
    return struck_out(count_struck(root)) + unread_includes(included)


def count_struck(root: HtmlElement) -> int:
    return int(root.xpath(f"count(.//*[@{STRUCK}])"))


def struck_out(count: int) -> tuple[Message, ...]:
    return (Message(_("Pieces of struck-out text that were left out: %(count)s."), {"count": count}),) if count else ()


def unread_includes(included: Iterable[str]) -> tuple[Message, ...]:
    if not (names := list(dict.fromkeys(name[:_NAME_CHARS] for name in included))):
        return ()
    listed = ", ".join(names[:_NAMES_LISTED]) + (", …" if len(names) > _NAMES_LISTED else "")
    return (Message(_("What the file includes from elsewhere was not read: %(names)s."), {"names": listed}),)
