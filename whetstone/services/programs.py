"""Installing the services' programs, once, safely against interruption and concurrent starts."""

import shutil
import subprocess
import sys
from pathlib import Path

from search.messages import Problem
from whetstone.console import say
from whetstone.home import make_parents
from whetstone.locks import exclusive
from whetstone.services import account

# A data folder opens only under the major version of PostgreSQL that made it.
PACKAGES = ("postgresql 18.*", "pgvector >=0.8", "valkey-server")


def executable(folder: Path, name: str) -> Path:
    return folder / "conda" / "bin" / name


def install(folder: Path) -> None:
    prefix, downloads, receipt = folder / "conda", folder / "downloads", folder / "receipt"
    # The programs have their own path written into them, so a folder that has moved is installed afresh.
    wanted = "\n".join([str(prefix), *PACKAGES])
    make_parents(folder)
    folder.mkdir(exist_ok=True)
    account.grant_passage(folder, "WHETSTONE_PROGRAMS")
    with exclusive(folder / "install.lock") as lock:
        if receipt.exists() and receipt.read_text() == wanted and prefix.is_dir():
            return
        say("Installing PostgreSQL, pgvector and Valkey from conda-forge (about 55 MB, once)...")
        receipt.unlink(missing_ok=True)
        shutil.rmtree(prefix, ignore_errors=True)
        # A process of its own gives the solver's memory back. It shares the lock, in case it outlives this one.
        download = subprocess.run(
            [sys.executable, "-P", "-m", "whetstone.services.download", prefix, downloads, *PACKAGES],
            stdout=subprocess.PIPE,
            text=True,
            umask=0o022,
            pass_fds=[lock.fileno()],
            check=False,
        )
        if download.returncode:
            raise Problem(
                "Could not install PostgreSQL and Valkey from conda-forge (%(cause)s). Check the network, HTTPS_PROXY "
                "and free disk space and start again, or set WHETSTONE_DATABASE_URL and WHETSTONE_BROKER_URL.",
                cause=download.stdout.strip() or f"exit status {download.returncode}",
            )
        receipt.write_text(wanted)
        shutil.rmtree(downloads, ignore_errors=True)
