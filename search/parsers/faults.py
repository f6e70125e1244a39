"""Parse errors that are common to all formats."""

from search.messages import Problem
from search.messages import gettext_noop as _


def empty() -> Problem:
    return Problem(_("The file is empty. Check that it was saved or copied completely."))


def truncated() -> Problem:
    return Problem(_("The file is truncated: its end is missing. Download or copy it again."))


def encrypted() -> Problem:
    return Problem(_("The file is encrypted. Save a copy without its password or copy protection."))


def no_text() -> Problem:
    return Problem(_("The file has no text."))
