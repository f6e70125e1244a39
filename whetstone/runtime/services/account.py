"""The user that the services run as: whoever runs Whetstone, or `nobody` under root, which PostgreSQL refuses."""

import os
import pwd
import stat
import subprocess
from pathlib import Path
from typing import Any

from search.messages import Problem


def ids() -> tuple[int, int]:
    if os.geteuid() != 0:
        return os.geteuid(), os.getegid()
    try:
        nobody = pwd.getpwnam("nobody")
    except KeyError:
        raise Problem("PostgreSQL refuses root, and there is no user `nobody`. Run as another user.") from None
    return nobody.pw_uid, nobody.pw_gid


def process_options() -> dict[str, Any]:
    """`subprocess` options that run a program as that user, deaf to the caller's PG* variables and locale."""
    options: dict[str, Any] = {"env": {"PATH": os.defpath, "LC_ALL": "C"}, "cwd": "/", "stdin": subprocess.DEVNULL}
    if os.geteuid() == 0:
        user, group = ids()
        options |= {"user": user, "group": group, "extra_groups": []}
    return options


def make_private_folder(folder: Path) -> None:
    """Create a folder for that user alone, or adopt one that is ours already, as after a restore from backup."""
    user, group = ids()
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid not in (user, os.geteuid()):
        raise Problem("%(folder)s is not a folder of this user's. Move it away and start again.", folder=str(folder))
    folder.chmod(0o700)
    if status.st_uid != user:
        for path in (*folder.rglob("*"), folder):
            os.lchown(path, user, group)


def grant_passage(folder: Path, setting: str) -> None:
    """Let that user cross one of Whetstone's own folders. The folders above it are not ours to change."""
    if os.geteuid() != 0:
        return
    folder.chmod(folder.stat().st_mode | stat.S_IXOTH)
    if _can_cross(folder):
        return
    closed = next((parent for parent in reversed(folder.parents) if not _can_cross(parent)), folder)
    raise Problem(
        "Under root, PostgreSQL runs as `nobody`, who cannot enter %(closed)s. "
        "Set %(setting)s to a folder outside it, such as /var/lib/whetstone, or run: chmod o+x '%(closed)s'",
        closed=str(closed),
        setting=setting,
    )


def _can_cross(folder: Path) -> bool:
    return subprocess.run(["test", "-x", folder], check=False, **process_options()).returncode == 0
