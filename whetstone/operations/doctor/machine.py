"""Checks that need no service."""

import ipaddress
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from whetstone.operations.doctor.results import CheckFailed, CheckWarning
from whetstone.runtime.disk import is_full
from whetstone.runtime.home import Home

_FULL, _LOW = 200e6, 2e9  # bytes


def home() -> str:
    Home(settings.WHETSTONE_HOME).create()
    written = {"WHETSTONE_HOME": settings.WHETSTONE_HOME, "WHETSTONE_FILES": settings.MEDIA_ROOT}
    for setting, folder in written.items():
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            correction = f"Make or mount it for this user, or change {setting}."
            raise CheckFailed(f"Cannot write to {folder} ({error.strerror}).", correction) from error
    return f"{settings.WHETSTONE_HOME} can be written to."


def disk() -> str:
    folders = (settings.WHETSTONE_HOME, settings.MEDIA_ROOT, settings.WHETSTONE_MODELS)
    free, folder = min((shutil.disk_usage(_nearest(path)).free, path) for path in folders)
    said = f"{free / 1e9:,.1f} GB are free at {folder}."
    if is_full():
        raise CheckFailed(f"The disk is full. {said}", "Free some space. Uploads and background work then resume.")
    if free < _LOW:
        kind = CheckFailed if free < _FULL else CheckWarning
        raise kind(said, "Free some space: PostgreSQL stops on a full disk, and a new index is built beside the old.")
    return said


def exposure() -> str:
    local = settings.WHETSTONE_HOST == "localhost"
    with suppress(ValueError):
        local = ipaddress.ip_address(settings.WHETSTONE_HOST).is_loopback
    if local and not settings.WHETSTONE_URL:
        return "Only this machine can reach the site."
    if settings.DEBUG:
        raise CheckFailed("Debug pages show the site's code and settings to the network.", "Unset WHETSTONE_DEBUG.")
    if not settings.WHETSTONE_URL.startswith("https:"):
        correction = "Put a proxy with TLS in front of it, and set WHETSTONE_URL to its https address."
        raise CheckWarning("Passwords, tokens and documents may cross the network unencrypted.", correction)
    return f"People reach the site at {settings.WHETSTONE_URL}."


def _nearest(folder: Path) -> Path:
    return next(ancestor for ancestor in (folder, *folder.parents) if ancestor.exists())
