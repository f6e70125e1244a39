"""The folder connector. Every turn compares the whole folder with its entries, so any turn can be the first."""

import os
import time
from collections.abc import Mapping, Set
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from django.contrib.auth.models import User
from django.core.files import File

from search import access, limits, parsers
from search.connectors import moves, sync_documents
from search.connectors.models import Entry, Source
from search.ingest import intake, paths
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Collection
from search.models.documents import source_name
from search.models.restrictions import Cover

KIND = "folder"
DEFAULT_MINUTES = 1
MOST_FILES = 200_000


@dataclass
class Listing:
    """By the names that documents have: paths from the folder's own name down."""

    files: dict[str, tuple[str, dict[str, int]]] = field(default_factory=dict)  # the real path, and the version
    unreadable: dict[str, Problem] = field(default_factory=dict)  # files and folders
    folders: set[str] = field(default_factory=set)  # each ends with a slash
    empty: dict[str, int] = field(default_factory=dict)  # folders, with their devices


def accepts(location: str) -> bool:
    return location.startswith("/")


def validate(collection: Collection, by: User, location: str) -> None:
    access.require_operator(by)  # before anything tells whether the path exists
    path = Path(normalize(location))
    is_folder = accepts(location) and os.path.isdir(path)  # noqa: PTH112 (never raises)
    if not (len(location) <= limits.SOURCE_CHARS and path.name and is_folder):
        raise Problem(_("There is no such folder on the server."))


def normalize(location: str) -> str:
    return os.path.normpath(location)


def name_prefix(location: str) -> str:
    return f"{Path(location).name}/"


def sync(source: Source, seconds: float) -> float | None:
    root = Path(os.path.realpath(source.location))
    suffixes = parsers.folder_suffixes(images=source.images, documents_only=source.documents_only)
    listing = _list(root, Path(source.location).name, suffixes)
    known = {entry.name: entry for entry in source.entries.all()}
    devices = {entry.version.get("device") for entry in known.values() if entry.digest}
    if not listing.files and devices and root.stat().st_dev not in devices:
        raise Problem(_("The folder has no files to read. It may be unmounted, so nothing was deleted."))
    moves.settle(source, _changes(source, listing, known), lambda name: _digest_at(root, listing.files[name][0]))
    known = {entry.name: entry for entry in source.entries.all()}

    # Restricted files go first, so that they are known by the time that a copy of one is read.
    cover, deadline = Cover.from_restrictions(source.collection.restrictions.all()), time.monotonic() + seconds
    for name in sorted(listing.files, key=lambda name: name not in cover):
        path, version = listing.files[name]
        entry = known.get(name) or Entry(source=source, name=name)
        if entry.version != version or entry.problem:
            try:
                with _open(root, Path(path)) as file:
                    _sync_file(source, entry, File(file, name), version)
            except OSError as error:
                listing.unreadable[name] = paths.not_opened(error)
                continue
            if time.monotonic() > deadline:
                return 0
    with sync_documents.changing(source):
        for name, problem in listing.unreadable.items():
            source.entries.update_or_create(name=name, defaults={"problem": problem.message.to_json()})
    if listing.unreadable:
        raise Problem(_("Some of it could not be read. The documents from those parts are kept."))
    return None


def _changes(source: Source, listing: Listing, known: Mapping[str, Entry]) -> moves.Changes:
    missing = [entry for name, entry in known.items() if name not in listing.files]
    gone = [entry for entry in missing if not (entry.digest and _is_out_of_reach(entry, listing))]
    submitted = {name for name, entry in known.items() if entry.digest}
    arrived = {name: version["size"] for name, (_path, version) in listing.files.items() if name not in submitted}
    occupied = {folder for name in submitted for folder in moves.folders_above(name)}
    before = occupied.union(listing.folders if source.folders is None else source.folders)
    out_of_reach = tuple(f"{name}/" for name in listing.unreadable)
    folders = listing.folders | {folder for folder in before if folder.startswith(out_of_reach)}
    filling = {folder for name in arrived for folder in moves.folders_above(name)} - occupied
    changed = [
        known[name] for name in submitted & listing.files.keys() if known[name].version != listing.files[name][1]
    ]
    return moves.Changes(arrived, changed, gone, folders, (folders - before) | filling, before - folders)


def _digest_at(root: Path, path: str) -> str:
    """Empty if it cannot be opened, which is reported when the file's turn comes."""
    try:
        with _open(root, Path(path)) as file:
            return _digest(File(file))
    except OSError:
        return ""


def _digest(file: "File[bytes]") -> str:
    return f"oversized: {file.size}" if file.size > parsers.MAX_FILE_BYTES else sync_documents.digest_of(file)


def _sync_file(source: Source, entry: Entry, file: "File[bytes]", version: dict[str, int]) -> None:
    digest = _digest(file)
    is_same = entry.digest == digest
    entry.digest, entry.version, entry.problem = digest, version, None
    if is_same:
        with sync_documents.changing(source):
            entry.save()
    else:
        sync_documents.submit(source, entry, intake.from_file(file, entry.name))


def _list(root: Path, title: str, suffixes: Set[str]) -> Listing:
    listing, waiting = Listing(), [(str(root), title)]
    while waiting:
        folder, prefix = waiting.pop()
        try:
            with os.scandir(folder) as scan:
                children = sorted(scan, key=lambda child: child.name)
            if not children:
                listing.empty[_name(prefix)] = Path(folder).stat().st_dev
        except OSError as error:
            problem = Problem(_("The folder cannot be read (%(cause)s)."), cause=error.strerror or "")
            if folder == str(root):
                raise problem from None
            listing.unreadable[_name(prefix)] = problem
            continue
        listing.folders.add(f"{_name(prefix)}/")
        for child in children:
            name = f"{prefix}/{child.name}"
            try:
                if parsers.is_hidden(child.name):
                    continue
                if child.is_dir(follow_symlinks=False):
                    waiting.append((child.path, name))
                elif Path(name).suffix.lower() in suffixes and child.is_file(follow_symlinks=False):
                    stat = child.stat()  # no link is followed: it could give a restricted file an open name
                    version = {"size": stat.st_size, "written": stat.st_mtime_ns, "touched": stat.st_ctime_ns}
                    listing.files[_name(name)] = child.path, version | {"device": stat.st_dev}
            except FileNotFoundError:
                continue
            except OSError as error:
                listing.unreadable[_name(name)] = paths.not_opened(error)
        if len(listing.files) > MOST_FILES:
            raise Problem(_("The folder has more than %(limit)s files. Watch smaller ones."), limit=f"{MOST_FILES:,}")
    return listing


def _name(path: str) -> str:
    return source_name(source_name(paths.spelled(path))[-limits.SOURCE_CHARS :])


def _is_out_of_reach(entry: Entry, listing: Listing) -> bool:
    """Whether it lay in a part that cannot be read, or in what now looks like a bare mount point."""
    folders = [parent.as_posix() for parent in Path(entry.name).parents]
    for folder in folders:
        if folder in listing.empty and listing.empty[folder] != entry.version.get("device"):
            listing.unreadable[folder] = Problem(_("The folder is empty, and seems to be unmounted."))
    return any(name in listing.unreadable for name in (entry.name, *folders))


def _open(root: Path, path: Path) -> BinaryIO:
    """Follows no link below the root, so one that was put in the way since the listing cannot lead outside."""
    with ExitStack() as stack:
        handle = os.open(root, os.O_RDONLY)
        for part in path.relative_to(root).parts:
            stack.callback(os.close, handle)
            handle = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=handle)
        return os.fdopen(handle, "rb")
