"""What the connector asks of a repository, and the files of a commit."""

import hashlib
import stat
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from dulwich.objects import Commit, parse_tree

from search import parsers
from search.messages import Problem
from search.messages import gettext_noop as _

MOST_ENTRIES = 1_000_000  # files and folders in a commit. A few small trees can name billions
MOST_PATH_BYTES = 4096
_EMPTY_BLOBS = {hashlib.new(name, b"blob 0\0").hexdigest() for name in ("sha1", "sha256")}


@dataclass(frozen=True)
class Head:
    branch: str
    commit: str


@dataclass(frozen=True)
class Blob:
    """A file of a commit."""

    path: bytes
    id: str


class Repository(Protocol):
    """Objects are known by their ids, in hexadecimal. Each method raises `Problem`."""

    def head(self, branch: str) -> Head:
        """Of that branch, or of the repository's default one."""

    def fetch_commit(self, commit: str) -> None:
        """Make it and its trees readable."""

    def fetch_blobs(self, ids: Sequence[str]) -> None:
        """Make them readable."""

    def read(self, object_id: str) -> bytes | None:
        """None if it is larger than a file may be."""

    def close(self) -> None: ...


def find_head(branch: str, refs: Mapping[bytes, bytes], default: bytes) -> Head:
    """`default` is the ref that HEAD points to."""
    name = branch.encode() or default.removeprefix(b"refs/heads/")
    if commit := refs.get(b"refs/heads/" + name):
        return Head(name.decode(errors="replace"), commit.decode())
    if branch:
        raise Problem(_("The repository has no branch “%(branch)s”."), branch=branch)
    raise Problem(_("The repository is empty, or has no default branch. Push to it, or name a branch."))


def list_blobs(repository: Repository, commit: str) -> Iterator[Blob]:
    """Its regular files that are neither hidden nor empty. Symbolic links and submodules lead nowhere."""
    parsed = Commit.from_string(_read_whole(repository, commit))
    waiting, count = [(b"", parsed.tree.decode())], 0
    while waiting:
        folder, tree = waiting.pop()
        for name, mode, object_id in parse_tree(_read_whole(repository, tree), len(commit) // 2):
            path, count = folder + name, count + 1
            if count > MOST_ENTRIES:
                raise too_many_entries()
            if len(path) > MOST_PATH_BYTES:
                raise Problem(_("The repository has a path of more than %(limit)s bytes."), limit=MOST_PATH_BYTES)
            if not name or b"/" in name or parsers.is_hidden(name.decode(errors="replace")):
                continue
            if stat.S_ISDIR(mode):
                waiting.append((path + b"/", object_id.decode()))
            elif stat.S_ISREG(mode) and object_id.decode() not in _EMPTY_BLOBS:
                yield Blob(path, object_id.decode())


def _read_whole(repository: Repository, object_id: str) -> bytes:
    if (data := repository.read(object_id)) is None:
        raise too_many_entries()
    return data


def too_many_entries() -> Problem:
    return Problem(_("The repository has more than %(limit)s files and folders."), limit=f"{MOST_ENTRIES:,}")


def damaged() -> Problem:
    return Problem(_("The repository's data is damaged or incomplete."))
