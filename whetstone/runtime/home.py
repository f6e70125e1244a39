"""The folder that holds an installation's state, and where each thing lies in it."""

import hashlib
import os
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from search.messages import Problem
from whetstone.runtime.locks import exclusive

# A socket's whole path must fit in 104 bytes, and it is written unquoted in URLs and server options.
SOCKET_FOLDER = re.compile(r"[A-Za-z0-9_./-]{1,80}")


def default_home() -> Path:
    # Under root the database runs as `nobody`, who cannot enter root's own folders.
    return Path("/var/lib/whetstone") if os.geteuid() == 0 else platformdirs.user_data_path("whetstone")


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def tag(self) -> str:
        """A short name that tells this home's processes and sockets from another's."""
        return "whetstone-" + hashlib.sha256(os.fsencode(self.path)).hexdigest()[:12]

    @property
    def run(self) -> Path:
        return self.path / "run"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def uploads(self) -> Path:
        return self.path / "uploads"

    @property
    def sockets(self) -> Path:
        inside = self.path / "sockets"
        # Not $TMPDIR: commands started from different environments must agree on the place.
        return inside if SOCKET_FOLDER.fullmatch(str(inside)) else Path("/tmp") / f"{self.tag}-{os.geteuid()}"

    def create(self) -> None:
        try:
            make_parents(self.path)
            for folder in (self.path, self.run, self.logs, self.uploads):
                folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise Problem(
                "Cannot use %(home)s (%(cause)s). Set WHETSTONE_HOME to a folder that you can write to.",
                home=str(self.path),
                cause=error.strerror or str(error),
            ) from error
        if self.run.stat().st_uid != os.geteuid():
            raise Problem(
                "%(home)s belongs to another user. Run as that user, or set WHETSTONE_HOME to a folder of yours.",
                home=str(self.path),
            )

    def secret_key(self) -> str:
        """Django's secret key, generated on first use. It signs sessions and encrypts stored secrets."""
        self.create()
        file = self.path / "installation-key"
        with exclusive(self.run / "installation-key.lock"):
            file.touch(mode=0o600)
            if not file.stat().st_size:
                with file.open("w") as stream:
                    stream.write(secrets.token_urlsafe(50))
                    stream.flush()
                    os.fsync(stream.fileno())
            return file.read_text().strip()

    def retire_exposed_key(self, key_in_use: str) -> None:
        """Earlier versions generated `secret-key` and put it in every backup, so nothing may depend on it."""
        file = self.path / "secret-key"
        with suppress(FileNotFoundError):
            if file.read_text().strip() == key_in_use:
                raise Problem(
                    "WHETSTONE_SECRET_KEY is a copy of %(file)s, which earlier backups hold. "
                    "Give every machine a new one, from `openssl rand -hex 32`.",
                    file=str(file),
                )
            file.unlink()


def make_parents(path: Path) -> None:
    """Create the missing folders above `path` so that the services' user can cross them, whatever the umask."""
    for parent in reversed(path.parents):
        if not parent.exists():
            parent.mkdir(exist_ok=True)
            parent.chmod(0o755)
