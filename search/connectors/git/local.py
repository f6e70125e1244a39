"""A repository on this machine, bare or with a working tree. Only what is committed is read."""

import os
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from dulwich.errors import NotGitRepository
from dulwich.objects import ObjectID
from dulwich.refs import HEADREF
from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

from search import parsers
from search.connectors.git.repository import Head, damaged, find_head
from search.messages import Problem
from search.messages import gettext_noop as _


class LocalRepository:
    def __init__(self, location: str) -> None:
        root = Path(os.path.realpath(location))
        folder = root / ".git" if os.path.lexists(root / ".git") else root
        try:
            if _leads_elsewhere(folder):
                raise Problem(_("The repository keeps its data elsewhere, through a link. Name the one that has it."))
            if not ((folder / "HEAD").is_file() and (folder / "objects").is_dir()):
                raise NotGitRepository
            self._repo = Repo(folder, bare=True)
        except (NotGitRepository, UnsupportedExtension, UnsupportedVersion, OSError, ValueError):
            raise Problem(_("There is no Git repository that can be read at that path on the server.")) from None

    def head(self, branch: str) -> Head:
        refs = self._repo.refs
        commits = {bytes(ref): bytes(commit) for ref, commit in refs.as_dict().items()}
        return find_head(branch, commits, (refs.read_ref(HEADREF) or b"").removeprefix(b"ref: "))

    def fetch_commit(self, commit: str) -> None:
        pass

    def fetch_blobs(self, ids: Sequence[str]) -> None:
        pass

    def read(self, object_id: str) -> bytes | None:
        try:
            _type, data = self._repo.object_store.get_raw(ObjectID(object_id.encode()))
        except KeyError:
            raise damaged() from None
        return data if len(data) <= parsers.MAX_FILE_BYTES else None

    def close(self) -> None:
        self._repo.close()


def _leads_elsewhere(folder: Path) -> bool:
    """As in a watched folder, whoever can write there must not be able to have another repository read."""
    if folder.is_file() or (folder / "commondir").exists() or (folder / "objects/info/alternates").exists():
        return True
    named = [folder / name for name in ("", "HEAD", "packed-refs", "refs", "objects")]
    return any(
        path.is_symlink() for path in chain(named, (folder / "refs").rglob("*"), (folder / "objects").rglob("*"))
    )
