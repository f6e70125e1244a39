"""What became of the files and folders that a folder or repository no longer has, and where new ones came from.

This is settled before any new file is handed in, so that restrictions are there first. Files are known here by their
bytes and their names. `search.ingest.lineage` compares the texts, once they have been read.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Literal

from django.utils import timezone

from search import parsers
from search.connectors import sync_documents
from search.connectors.models import Entry, Source
from search.models import Document
from search.models.documents import GRACE_PERIOD, SUSPICION_PERIOD
from search.models.restrictions import Cover
from search.restrictions.inheritance import Inheritance


@dataclass(frozen=True)
class Changes:
    """How a listing differs from the last. Folders' names end with a slash."""

    arrived: Mapping[str, int | None]  # files, with their sizes where those save reading them
    changed: Sequence[Entry]
    gone: Sequence[Entry]
    folders: Set[str]  # all that are there
    new_folders: Set[str]  # that have appeared, or are getting their first file
    gone_folders: Set[str]


@dataclass(frozen=True)
class _Former:
    """A file that an arrival may have come from."""

    name: str
    digest: str
    size: int
    state: Literal["present", "missing", "superseded"]


def settle(source: Source, changes: Changes, digest_of: Callable[[str], str]) -> None:
    """Rename what was renamed, withdraw what is gone, and pass restrictions on. `digest_of` reads an arrived file."""
    collection = source.collection
    formers = _formers(source, changes, Cover.from_restrictions(collection.restrictions.all()))
    twins = list(_twins(formers, changes.arrived, digest_of))
    renames = _renames(changes.gone, twins)
    with sync_documents.changing(source):
        if cover := Cover.from_restrictions(collection.restrictions.all()):
            inheritance = Inheritance(collection)
            _record_departures(source, changes, cover)
            _follow_folders(source, changes, inheritance, formers, twins)
            _follow_files(source, changes, inheritance, twins, renames)
            _follow_members(source, changes, inheritance, renames)
    for name, entry in renames.items():  # one transaction each, since a search that quotes the file waits for it
        sync_documents.rename(source, entry, name)
    with sync_documents.changing(source) as row:
        renamed = {entry.pk for entry in renames.values()}
        sync_documents.remove(source, source.entries.filter(pk__in={entry.pk for entry in changes.gone} - renamed))
        if source.folders != sorted(changes.folders):
            row.update(folders=sorted(changes.folders))


def folders_above(name: str) -> list[str]:
    """Of a file or a folder, the nearest first."""
    return [name[: end + 1] for end in reversed(range(len(name) - 1)) if name[end] == "/"]


def _formers(source: Source, changes: Changes, cover: Cover) -> list[_Former]:
    """Files that have just gone, and restricted ones in any of the collection's folders, now or formerly."""
    if not changes.arrived:
        return []
    formers = {
        (entry.name, entry.digest): _Former(entry.name, entry.digest, entry.version.get("size", 0), "missing")
        for entry in changes.gone
    }
    if cover:
        entries = Entry.objects.filter(source__collection=source.collection_id, source__kind=source.kind)
        for name, digest, version in entries.values_list("name", "digest", "version"):
            if name in cover:
                formers.setdefault((name, digest), _Former(name, digest, version.get("size", 0), "present"))
        lately = timezone.now() - GRACE_PERIOD
        for left in source.collection.departures.all():
            if left.name in cover:
                is_missing = left.missing and left.left > lately
                former = _Former(left.name, left.digest, left.size, "missing" if is_missing else "superseded")
                formers.setdefault((left.name, left.digest), former)
    return [former for former in formers.values() if former.digest]


def _twins(
    formers: Sequence[_Former], arrived: Mapping[str, int | None], digest_of: Callable[[str], str]
) -> Iterator[tuple[_Former, str]]:
    """Arrivals with the same bytes as a former file. Among several, one of the same name comes first."""
    sizes, by_digest = {former.size for former in formers if former.size}, defaultdict(list)
    for former in formers:
        if former.size:
            by_digest[former.digest].append(former)
    for name, size in arrived.items():
        same = by_digest.get(digest_of(name), []) if size is None or size in sizes else []
        for former in sorted(same, key=lambda former: _base(former.name) != _base(name)):
            yield former, name


def _renames(gone: Sequence[Entry], twins: Sequence[tuple[_Former, str]]) -> dict[str, Entry]:
    """By their new names."""
    unclaimed, renames = {(entry.name, entry.digest): entry for entry in gone}, {}
    for former, name in twins:
        if name not in renames and (entry := unclaimed.pop((former.name, former.digest), None)):
            renames[name] = entry
    return renames


def _namesakes(formers: Sequence[_Former], arrived: Set[str]) -> Iterator[tuple[_Former, str]]:
    """Arrivals with the name of a file that has gone from another folder."""
    by_base = defaultdict(list)
    for former in formers:
        if former.state == "missing":
            by_base[_base(former.name)].append(former)
    for name in sorted(arrived):
        for former in by_base.get(_base(name), []):
            yield former, name


def _base(name: str) -> str:
    return name.rpartition("/")[2].casefold()


def _record_departures(source: Source, changes: Changes, cover: Cover) -> None:
    collection = source.collection
    for files, missing in ((changes.changed, False), (changes.gone, True)):
        for file in files:
            if file.digest and file.name in cover:
                details = {"size": file.version.get("size", 0), "left": timezone.now(), "missing": missing}
                collection.departures.update_or_create(name=file.name, digest=file.digest, defaults=details)
    for folder in changes.gone_folders:
        parent = folders_above(folder)[0]
        if any(folder.startswith(prefix) and not parent.startswith(prefix) for prefix in cover.prefixes):
            collection.departures.update_or_create(name=folder, defaults={"left": timezone.now()})
    collection.departures.filter(name__in=changes.new_folders).delete()


def _follow_files(
    source: Source,
    changes: Changes,
    inheritance: Inheritance,
    twins: Sequence[tuple[_Former, str]],
    renames: Mapping[str, Entry],
) -> None:
    collection = source.collection
    for former, name in twins:
        was_open = name in renames and not inheritance.covering(renames[name].name)
        if not was_open:
            inheritance.carry_over(former.name, name)
    for entry in renames.values():
        inheritance.release(entry.name)
    accounted_for = {former.name for former, _name in twins if former.state == "missing"} | changes.arrived.keys()
    collection.departures.filter(name__in=accounted_for, missing=True).update(missing=False)


def _follow_members(source: Source, changes: Changes, inheritance: Inheritance, renames: Mapping[str, Entry]) -> None:
    """Restrictions on what is inside an archive, a mail or a JSONL file go with it.

    If it has gone without a twin, they go to each new file of its kind that has its name or its folder: that may be a
    later export, in which the restricted parts were rewritten.
    """
    restrictions = list(source.collection.restrictions.values_list("source", "prefix"))
    new_names = {entry.name: name for name, entry in renames.items()}
    for old in (entry.name for entry in changes.gone):
        inner = [(name, prefix) for name, prefix in restrictions if name.startswith((f"{old}/", f"{old}#"))]
        if not inner:
            continue
        strangers = (name for name in changes.arrived if name not in renames and _may_succeed(old, name))
        for new in [new_names[old]] if old in new_names else strangers:
            for name, prefix in inner:
                inheritance.carry_over(name, new + name.removeprefix(old), prefix)
        for name, _prefix in inner if old in new_names else ():
            inheritance.release(name)


def _may_succeed(old: str, new: str) -> bool:
    is_near = _base(old) == _base(new) or folders_above(old)[0] == folders_above(new)[0]
    return is_near and parsers.suffix_of(old) == parsers.suffix_of(new)


def _follow_folders(
    source: Source,
    changes: Changes,
    inheritance: Inheritance,
    formers: Sequence[_Former],
    twins: Sequence[tuple[_Former, str]],
) -> None:
    """A new folder with most of a vanished folder's files is that folder. With less to go on, it is held."""
    if not changes.new_folders:
        return
    collection = source.collection
    vanished = collection.documents.filter(withdrawal=Document.Withdrawal.VANISHED).values_list("source", "origin")
    returning = changes.arrived.keys() & {origin or name for name, origin in vanished}
    namesakes = _namesakes(formers, changes.arrived.keys() - returning - {name for _former, name in twins})
    moves = {(former.name, name) for former, name in (*twins, *namesakes)} | {(name, name) for name in returning}

    sizes = Counter(
        folder for former in formers if former.state != "superseded" for folder in folders_above(former.name)
    )
    received: dict[str, Counter[str]] = defaultdict(Counter)  # by each new folder, from each former one
    open_files: Counter[str] = Counter()
    for old_name, new_name in moves:
        if not inheritance.covering(old_name):
            open_files.update(folders_above(new_name))
        for old, new in zip(folders_above(old_name), folders_above(new_name), strict=False):
            if new in changes.new_folders and old != new:
                received[new][old] += 1

    departures = collection.departures.filter(digest="", left__gte=timezone.now() - SUSPICION_PERIOD)
    for new in sorted(changes.new_folders):  # a folder before those in it
        for old, count in sorted(received[new].items()):
            has_moved = old not in changes.folders and 2 * count > sizes[old]
            if has_moved and (count > open_files[new] or not inheritance.covering(old)):
                inheritance.move_folder(old, new)
                departures.filter(name__startswith=old).delete()
            elif count >= open_files[new]:
                inheritance.hold(old, new)
    _hold_lookalikes(changes, inheritance, formers, open_files)
    unexplained = [new for new in sorted(changes.new_folders) if not open_files[new] and folders_above(new)]
    for departure in departures.exclude(name__in=changes.folders):
        held = [new for new in unexplained if inheritance.hold(departure.name, new)]
        if held:
            departure.delete()


def _hold_lookalikes(
    changes: Changes, inheritance: Inheritance, formers: Sequence[_Former], open_files: Counter[str]
) -> None:
    """A new folder with most of a restricted one's file names may be a copy in which all were edited."""
    folders_with, sizes = defaultdict(list), Counter[str]()
    for former in formers:
        if former.state == "present":
            folder = folders_above(former.name)[0]
            folders_with[_base(former.name)].append(folder)
            sizes[folder] += 1
    shared = Counter(
        (old, new)
        for name in changes.arrived
        if (new := folders_above(name)[0]) in changes.new_folders and not open_files[new]
        for old in folders_with.get(_base(name), ())
    )
    for (old, new), count in sorted(shared.items()):
        if count > 1 and 2 * count > sizes[old]:
            inheritance.hold(old, new)
