"""Whether the disks that hold the data have room."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
from psycopg.errors import DiskFull

# Uploads and background work leave this much, since PostgreSQL stops when it cannot add 16 MB to its log.
RESERVE_BYTES = 64 << 20


def data_folders() -> list[Path]:
    folders = [] if settings.FILES_IN_DATABASE else [Path(settings.MEDIA_ROOT)]
    if not (settings.WHETSTONE_DATABASE_URL and settings.WHETSTONE_BROKER_URL):
        folders.append(settings.WHETSTONE_HOME)
    return folders


def is_full(incoming_bytes: int = 0) -> bool:
    """Whether the reserve is in use, or would be after storing so much more."""
    for folder in data_folders():
        with suppress(FileNotFoundError):
            usage = os.statvfs(folder)
            out_of_inodes = usage.f_files > 0 and usage.f_favail == 0
            if out_of_inodes or usage.f_bavail * usage.f_frsize < RESERVE_BYTES + incoming_bytes:
                return True
    return False


def is_lack_of_space(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, is a full disk's or an exceeded quota's."""
    while error is not None:
        if isinstance(error, DiskFull) or (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)):
            return True
        error = error.__cause__ or error.__context__
    return False


def explanation() -> str:
    return _("The server's disk is full, so this was not saved. Try again when whoever runs it has freed some space.")
