"""A repository on another host. No clone is kept: a sync downloads one commit's trees, and then the files it needs.

A host that cannot leave files out sends all of that commit's at once.
"""

import logging
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dulwich.errors import GitProtocolError
from dulwich.object_store import ObjectStoreGraphWalker
from dulwich.objects import ObjectID
from dulwich.refs import HEADREF

from search import parsers
from search.connectors.git import transport, unpacking
from search.connectors.git.repository import Head, damaged, find_head
from search.messages import Problem
from search.messages import gettext_noop as _

logging.getLogger("dulwich").setLevel(logging.ERROR)  # below that it logs a host's replies word for word


class RemoteRepository:
    def __init__(self, location: str, token: str) -> None:
        self._client, self._token = transport.Client(location, token), token
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115 (`close` does)
        self._extents: unpacking.Extents = {}
        self._refs: list[bytes] = []  # the only ones that the host is asked to list

    def head(self, branch: str) -> Head:
        self._refs = [f"refs/heads/{branch}".encode() if branch else HEADREF]
        with self._errors_as_problems():
            listed = self._client.get_refs("", ref_prefix=self._refs)
            refs = {bytes(ref): bytes(commit) for ref, commit in listed.refs.items() if commit}
            default = listed.symrefs.get(HEADREF, b"")
            return find_head(branch, {default: refs.get(HEADREF, b""), **refs}, default)

    def fetch_commit(self, commit: str) -> None:
        self._fetch([commit], depth=1, leave_out=b"blob:none")

    def fetch_blobs(self, ids: Sequence[str]) -> None:
        if missing := sorted({blob for blob in ids if blob not in self._extents}):
            self._fetch(missing)

    def read(self, object_id: str) -> bytes | None:
        if object_id not in self._extents:
            raise damaged()
        if extent := self._extents[object_id]:
            start, size = extent
            return os.pread(self._spool.fileno(), size, start)
        return None

    def close(self) -> None:
        self._spool.close()

    def _fetch(self, ids: Sequence[str], depth: int | None = None, leave_out: bytes | None = None) -> None:
        wanted = [ObjectID(object_id.encode()) for object_id in ids]
        with tempfile.NamedTemporaryFile(suffix=".pack") as pack:
            with self._errors_as_problems():
                self._client.fetch_pack(
                    "",
                    lambda refs, depth=None: wanted,
                    ObjectStoreGraphWalker([], lambda commit: []),
                    pack.write,
                    depth=depth,
                    ref_prefix=self._refs,
                    filter_spec=leave_out,
                )
            pack.flush()
            self._extents |= unpacking.unpack(Path(pack.name), "sha256" if len(ids[0]) == 64 else "sha1", self._spool)

    @contextmanager
    def _errors_as_problems(self) -> Iterator[None]:
        """A host's own words are passed on, but not the token if they repeat it."""
        try:
            yield
        except GitProtocolError as error:
            secret = self._token.rpartition(":")[2]
            cause = str(error).replace(secret, "…") if secret else str(error)
            raise Problem(_("The Git host failed (%(cause)s)."), cause=parsers.clean(cause).strip()[:200]) from None
        except (AssertionError, LookupError, TypeError, ValueError):  # how dulwich meets a malformed reply
            raise transport.not_git() from None
