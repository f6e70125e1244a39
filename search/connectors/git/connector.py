"""Every turn compares a branch's head with the source's entries, so any turn can be the first.

An entry's digest is its blob's id, so what was changed or renamed is known before any file is downloaded.
"""

import os
import re
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from django.contrib.auth.models import User
from django.core.files.base import ContentFile

from search import access, encryption, limits, parsers
from search.connectors import links, moves, sync_documents
from search.connectors.git import forges
from search.connectors.git.local import LocalRepository
from search.connectors.git.patterns import Patterns
from search.connectors.git.remote import RemoteRepository
from search.connectors.git.repository import Blob, Head, Repository, list_blobs
from search.connectors.models import Entry, Source
from search.connectors.protocol import CutShort
from search.ingest import intake, paths
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Collection, Job
from search.models.documents import source_name
from search.models.restrictions import Cover

KIND = "git"
DEFAULT_MINUTES = 15
MOST_FILES = 200_000
LISTING_SECONDS = 60
_BATCH = 200  # files in one download
_TURN_FACTOR = 10  # a turn lasts at least so many times as long as its listing took, since the next repeats that
_OTHER_TRANSPORTS = ("git@", "ssh://", "git://", "file://")  # recognised only to be refused
_USER_NAME = re.compile(r"(?<=://)[^/:@]*@")  # which Azure DevOps and Bitbucket put into the address to clone
_LFS_POINTER = re.compile(rb"version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n")


def accepts(location: str) -> bool:
    if paths.is_url(location) and "/_git/" in location:
        return True
    is_bare = location.rstrip("/").endswith(".git") and (paths.is_url(location) or _is_local(location))
    return is_bare or location.startswith(_OTHER_TRANSPORTS)


def validate(collection: Collection, by: User, location: str) -> None:
    if _is_local(location):
        access.require_operator(by)  # before anything tells whether the path exists
        LocalRepository(location).close()
        is_valid = len(location) <= limits.SOURCE_CHARS
    else:
        is_valid = bool(links.normal(normalize(location))) and "?" not in location
    if not (is_valid and _title(normalize(location))):
        raise Problem(_("Give the repository's https:// address, without a password. SSH is not supported."))


def normalize(location: str) -> str:
    if _is_local(location):
        return os.path.normpath(location).removesuffix("/.git")
    return links.normal(_USER_NAME.sub("", location, count=1)).rstrip("/") or location


def name_prefix(location: str) -> str:
    return f"{_title(location)}/"


def sync(source: Source, seconds: float) -> float | None:
    started = time.monotonic()
    with closing(_open(source)) as repository:
        head = repository.head(source.branch)
        if _is_current(source, head):
            return None
        repository.fetch_commit(head.commit)
        files = _list(source, repository, head)
        deadline = time.monotonic() + max(seconds, _TURN_FACTOR * (time.monotonic() - started))
        with sync_documents.changing(source) as row:
            row.update(commit="")  # until it is whole, it is in step with none
        moves.settle(source, _changes(source, files), lambda name: files[name].id)
        if not _submit_changed(source, repository, head, files, deadline):
            return 0
    if not files:
        raise CutShort(_("The branch has no file that can be read and that matches the paths."))
    with sync_documents.changing(source) as row:
        row.filter(again=False).update(commit=head.commit)  # or its options may have changed meanwhile
    return None


def _is_local(location: str) -> bool:
    return location.startswith("/")


def _title(location: str) -> str:
    path = location if _is_local(location) else unquote(urlsplit(location).path)
    return source_name(PurePosixPath(path).name.removesuffix(".git"))


def _open(source: Source) -> Repository:
    if _is_local(source.location):
        return LocalRepository(source.location)
    token = encryption.decrypt(source.credentials) if source.credentials else ""
    if token is None:
        raise Problem(_("The token cannot be read with this server's secret key. Enter it again."))
    return RemoteRepository(source.location, token)


def _is_current(source: Source, head: Head) -> bool:
    """An entry has no branch once it is to be put back, and the default branch can be renamed without a commit."""
    entries = source.entries
    return head.commit == source.commit and entries.filter(version__branch=head.branch).count() == entries.count()


def _list(source: Source, repository: Repository, head: Head) -> dict[str, Blob]:
    """By the names that documents have. JSON Lines is left out, since it could name any document of the collection."""
    suffixes = parsers.folder_suffixes(images=source.images, documents_only=source.documents_only) - {".jsonl"}
    prefix, patterns = name_prefix(source.location), Patterns(source.paths)
    files, deadline = {}, time.monotonic() + LISTING_SECONDS
    for blob in list_blobs(repository, head.commit):
        path = _spelled(blob)
        if parsers.suffix_of(path) in suffixes and path in patterns:
            files[intake.shortened(prefix + path)] = blob
        if len(files) > MOST_FILES:
            raise Problem(_("More than %(limit)s files match. Narrow the paths."), limit=f"{MOST_FILES:,}")
        if time.monotonic() > deadline:
            raise Problem(_("Listing the repository took more than %(limit)s seconds."), limit=LISTING_SECONDS)
    return files


def _spelled(blob: Blob) -> str:
    return source_name(blob.path.decode(errors="backslashreplace"))


def _changes(source: Source, files: Mapping[str, Blob]) -> moves.Changes:
    known = {entry.name: entry for entry in source.entries.all()}
    folders = {name_prefix(source.location), *(folder for name in files for folder in moves.folders_above(name))}
    occupied = {folder for name in known for folder in moves.folders_above(name)}
    return moves.Changes(
        arrived=dict.fromkeys(sorted(files.keys() - known.keys())),
        changed=[entry for name, entry in known.items() if name in files and entry.digest != files[name].id],
        gone=[entry for name, entry in known.items() if name not in files],
        folders=folders,
        new_folders=folders - occupied,
        gone_folders=occupied - folders,
    )


def _submit_changed(
    source: Source, repository: Repository, head: Head, files: Mapping[str, Blob], deadline: float
) -> bool:
    """False if some are left for another turn. A file whose link has changed is handed in again too."""
    forge = "" if _is_local(source.location) else source.forge or forges.recognise(source.location)
    link = {"branch": head.branch, "forge": forge}
    known = {entry.name: entry for entry in source.entries.all()}
    entries = [known.get(name) or Entry(source=source, name=name) for name in files]
    due = [entry for entry in entries if entry.digest != files[entry.name].id or link.items() - entry.version.items()]
    # Restricted files go first, so that they are known by the time that a copy of one is read.
    cover = Cover.from_restrictions(source.collection.restrictions.all())
    due.sort(key=lambda entry: (entry.name not in cover, entry.name))
    for start in range(0, len(due), _BATCH):
        if start and time.monotonic() > deadline:
            return False
        batch = due[start : start + _BATCH]
        repository.fetch_blobs([files[entry.name].id for entry in batch])
        for entry in batch:
            blob = files[entry.name]
            data = repository.read(blob.id)
            entry.digest, entry.version = blob.id, {**link, "size": len(data or b"")}
            url = forges.file_url(forge, source.location, head, blob.path)
            sync_documents.submit(source, entry, _job(entry.name, blob, data, url))
    return True


def _job(name: str, blob: Blob, data: bytes | None, url: str) -> Job:
    filename = PurePosixPath(_spelled(blob)).name[-limits.SOURCE_CHARS :]
    if data and not _LFS_POINTER.match(data):
        return intake.from_file(ContentFile(data, filename), name, url if len(url) <= limits.URL_CHARS else "")
    in_lfs = Problem(_("The file is stored in Git LFS, which is not read. Upload it, or watch a checked-out folder."))
    job = intake.refused(name, in_lfs if data else intake.too_large())
    job.filename = filename  # so that an earlier version is withdrawn
    return job
