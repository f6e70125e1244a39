"""Installing the services' programs, safely against interruption and concurrent starts."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import IO

from search.messages import Problem
from search.messages import gettext_noop as _
from whetstone.runtime.console import say
from whetstone.runtime.home import make_parents
from whetstone.runtime.locks import exclusive
from whetstone.runtime.services import account

CHANNEL = "conda-forge"
# A data folder opens only under the major version of PostgreSQL that made it.
PACKAGES = ("postgresql 18.*", "pgvector >=0.8", "valkey-server")
LLAMA_PACKAGES = ("llama.cpp >=9000",)


def executable(folder: Path, name: str) -> Path:
    return folder / "conda" / "bin" / name


def install(folder: Path) -> None:
    if cause := _install(folder, PACKAGES, "PostgreSQL, pgvector and Valkey from conda-forge (about 55 MB, once)"):
        raise Problem(
            "Could not install PostgreSQL and Valkey from conda-forge (%(cause)s). Check the network, HTTPS_PROXY "
            "and free disk space and start again, or set WHETSTONE_DATABASE_URL and WHETSTONE_BROKER_URL.",
            cause=cause,
        )


def install_llama(folder: Path) -> None:
    """In a folder of its own, within that of the others, so that it can come later without disturbing them."""
    _open(folder.parent)
    if cause := _install(folder, LLAMA_PACKAGES, "llama.cpp from conda-forge"):
        raise Problem(
            _("Could not install llama.cpp from conda-forge (%(cause)s). Check the network and free disk space."),
            cause=cause,
        )


def _install(folder: Path, packages: tuple[str, ...], what: str) -> str:
    """Returns the cause of a failure, or nothing."""
    _open(folder)
    with exclusive(folder / "install.lock") as lock:
        if _is_installed(folder, packages):
            return ""
        say(f"Installing {what}...")
        return _replace(folder, packages, lock)


def _open(folder: Path) -> None:
    make_parents(folder)
    folder.mkdir(exist_ok=True)
    account.grant_passage(folder, "WHETSTONE_PROGRAMS")


def _receipt(folder: Path, packages: tuple[str, ...]) -> str:
    """The programs have their own path written into them, so a folder that has moved is installed afresh."""
    return "\n".join([str(folder / "conda"), *packages])


def _is_installed(folder: Path, packages: tuple[str, ...]) -> bool:
    receipt = folder / "receipt"
    return receipt.exists() and receipt.read_text() == _receipt(folder, packages) and (folder / "conda").is_dir()


def _replace(folder: Path, packages: tuple[str, ...], lock: IO[str]) -> str:
    """Install beside what is there, and then take its place. Returns the cause of a failure, or nothing."""
    prefix, draft, old, downloads = (folder / name for name in ("conda", "conda.new", "conda.old", "downloads"))
    for remains in (draft, old):
        shutil.rmtree(remains, ignore_errors=True)
    # A process of its own gives the solver's memory back. It shares the lock, in case it outlives this one.
    script = [sys.executable, "-P", "-m", "whetstone.runtime.services.download"]
    download = subprocess.run(
        [*script, CHANNEL, draft, prefix, downloads, *packages],
        stdout=subprocess.PIPE,
        text=True,
        umask=0o022,
        pass_fds=[lock.fileno()],
        check=False,
    )
    if download.returncode:
        return download.stdout.strip() or f"exit status {download.returncode}"
    if prefix.exists():
        prefix.rename(old)
    draft.rename(prefix)
    (folder / "receipt").write_text(_receipt(folder, packages))
    for remains in (old, downloads):
        shutil.rmtree(remains, ignore_errors=True)
    return ""
