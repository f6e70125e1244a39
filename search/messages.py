"""Messages that are written in one process, stored, and translated later for whoever reads them."""

from dataclasses import dataclass, field
from typing import Any


def gettext_noop(template: str) -> str:
    """Mark a template for the translation catalogue. Unlike Django's own, this needs no settings."""
    return template


@dataclass(frozen=True)
class Message:
    """An English template with `%(name)s` fields, and their values."""

    template: str
    values: dict[str, str | int] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.template % self.values

    def translated(self) -> str:
        from django.utils.translation import gettext

        return gettext(self.template) % self.values

    def to_json(self) -> dict[str, Any]:
        return {"template": self.template, "values": self.values}


class Problem(Exception):
    """A failure that its reader can act on: the message names the cause and, where there is one, the remedy."""

    def __init__(self, template: str, **values: str | int) -> None:
        self.message = Message(template, values)
        super().__init__(str(self.message))
