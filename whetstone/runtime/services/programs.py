"""Installing and upgrading the services' programs, safely against interruption and concurrent starts."""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import IO

from search.messages import Problem
from search.messages import gettext_noop as _
from whetstone.runtime import processes
from whetstone.runtime.console import say
from whetstone.runtime.home import make_parents
from whetstone.runtime.locks import exclusive
from whetstone.runtime.services import account

CHANNEL = "conda-forge"
# A data folder opens only under the major version of PostgreSQL that made it.
PACKAGES = ("postgresql 18.*", "pgvector >=0.8", "valkey-server")
LLAMA_PACKAGES = ("llama.cpp >=9000",)
FIXED_PGVECTOR = (0, 8, 4)  # earlier ones have faults in building and vacuuming an HNSW graph
_UPGRADE_INTERVAL_SECONDS = 7 * 24 * 3600
_UPGRADE_SECONDS = 120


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


def upgrade_pgvector(folder: Path) -> None:
    """Look for a fixed pgvector, once a week until there is one. If that fails, what is installed stays."""
    receipt = folder / "receipt"
    if not _is_installed(folder, PACKAGES) or pgvector_version(folder) >= FIXED_PGVECTOR:
        return
    with exclusive(folder / "install.lock") as lock:
        if time.time() - receipt.stat().st_mtime < _UPGRADE_INTERVAL_SECONDS or _is_in_use(folder):
            return
        receipt.touch()
        say("Looking for a newer pgvector on conda-forge...")
        fixed = "pgvector >=" + ".".join(map(str, FIXED_PGVECTOR))
        if _replace(folder, PACKAGES, lock, (fixed,), _UPGRADE_SECONDS):
            say("None could be installed. The present one is safe as Whetstone uses it.")


def pgvector_version(folder: Path) -> tuple[int, ...]:
    """From the name of conda's record, which is NAME-VERSION-BUILD.json."""
    (record,) = (folder / "conda" / "conda-meta").glob("pgvector-[0-9]*.json")
    return tuple(int(part) for part in record.name.split("-")[1].split(".") if part.isdecimal())


def _receipt(folder: Path, packages: tuple[str, ...]) -> str:
    """The programs have their own path written into them, so a folder that has moved is installed afresh."""
    return "\n".join([str(folder / "conda"), *packages])


def _is_installed(folder: Path, packages: tuple[str, ...]) -> bool:
    receipt = folder / "receipt"
    return receipt.exists() and receipt.read_text() == _receipt(folder, packages) and (folder / "conda").is_dir()


def _is_in_use(folder: Path) -> bool:
    """Several homes can share one folder of programs."""
    return bool(processes.find(lambda process: "".join(process.cmdline()[:1]).startswith(f"{folder}/conda/")))


def _replace(
    folder: Path,
    packages: tuple[str, ...],
    lock: IO[str],
    constraints: tuple[str, ...] = (),
    seconds: float | None = None,
) -> str:
    """Install beside what is there, and then take its place. Returns the cause of a failure, or nothing."""
    prefix, draft, old, downloads = (folder / name for name in ("conda", "conda.new", "conda.old", "downloads"))
    for remains in (draft, old):
        shutil.rmtree(remains, ignore_errors=True)
    try:
        # A process of its own gives the solver's memory back. It shares the lock, in case it outlives this one.
        download = subprocess.run(
            [
                sys.executable,
                "-P",
                "-m",
                "whetstone.runtime.services.download",
                CHANNEL,
                draft,
                prefix,
                downloads,
                *packages,
                *constraints,
            ],
            stdout=subprocess.PIPE,
            text=True,
            umask=0o022,
            pass_fds=[lock.fileno()],
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return "it took too long"
    if download.returncode:
        return download.stdout.strip() or f"exit status {download.returncode}"
    if prefix.exists():
        prefix.rename(old)
    draft.rename(prefix)
    (folder / "receipt").write_text(_receipt(folder, packages))
    for remains in (old, downloads):
        shutil.rmtree(remains, ignore_errors=True)
    return ""
