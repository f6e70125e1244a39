"""A Git source's own options, checked and made into the fields that store them."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from dulwich.refs import Ref, check_ref_format

from search import encryption
from search.connectors.git import patterns
from search.connectors.models import BRANCH_CHARS, Source
from search.models.documents import source_name

NAMES = ("branch", "paths", "forge", "token")
TOKEN_CHARS = 2_000


def to_fields(location: str, options: dict[str, Any]) -> dict[str, Any]:
    """Other options pass through. Raises ValidationError, by field."""
    fields = dict(options)
    if "branch" in fields:
        fields["branch"] = _branch(fields["branch"].strip())
    if "paths" in fields:
        fields["paths"] = _paths([pattern for typed in fields["paths"] if (pattern := source_name(typed))])
    if "token" in fields:
        fields["credentials"] = _credentials(location, fields.pop("token").strip())
    return fields


def lacking_tokens() -> list[Source]:
    """Those whose token was stored under another secret key, as after a restore on another machine."""
    return [source for source in Source.objects.exclude(credentials="") if not encryption.decrypt(source.credentials)]


def _branch(name: str) -> str:
    if name and not (len(name) <= BRANCH_CHARS and check_ref_format(Ref(f"refs/heads/{name}".encode()))):
        raise ValidationError({"branch": _("That is not a branch's name.")})
    return name


def _paths(paths: list[str]) -> list[str]:
    if len(paths) > patterns.MOST_PATTERNS or any(len(pattern) > patterns.MOST_CHARS for pattern in paths):
        limits = {"count": patterns.MOST_PATTERNS, "length": patterns.MOST_CHARS}
        raise ValidationError({"paths": _("Give at most %(count)s patterns of %(length)s characters.") % limits})
    return paths


def _credentials(location: str, token: str) -> str:
    if not token:
        return ""
    url = urlsplit(location)
    if len(token) > TOKEN_CHARS or not token.isprintable():
        raise ValidationError({"token": _("That is not a token.")})
    if not (url.scheme == "https" or settings.WHETSTONE_FETCH_ALLOW.lists(url.hostname or "")):
        message = _("A token is sent only to an https:// address, or to a host that is in WHETSTONE_FETCH_ALLOW.")
        raise ValidationError({"token": message})
    return encryption.encrypt(token)
