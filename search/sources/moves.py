"""What became of the files and folders that a watched folder no longer has, and where its new ones came from.

This is settled before any new file is handed in, so that restrictions are there first. Files are known here by their
bytes and their names. `search.ingest.lineage` compares the texts, once they have been read.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from django.utils import timezone

from search.collections import inheritance
from search.models.restrictions import Cover
from search.sources import mirror
from search.sources.models import SUSPICION_PERIOD, Departure, Entry, Source


@dataclass(frozen=True)
class Changes:
    """How a listing differs from the last. Folders' names end with a slash."""

    arrived: Mapping[str, int]  # files, with their sizes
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
    is_gone: bool


def settle(source: Source, changes: Changes, digest_of: Callable[[str], str]) -> None:
    """Rename what was renamed, withdraw what is gone, and pass restrictions on. `digest_of` reads an arrived file."""
    cover = Cover.of(source.collection.restrictions.all())
    formers = _formers(source, changes, cover)
    twins = list(_twins(formers, changes.arrived, digest_of))
    namesakes = list(_namesakes(formers, changes.arrived.keys() - {name for _former, name in twins}))
    with mirror.changing(source):
        _record_departures(source, changes, cover)
        _follow_folders(source, changes, cover, formers, [*twins, *namesakes])
        for former, name in namesakes:
            if former.name in cover:
                inheritance.carry_over(source.collection, former.name, name)
        gone = {entry.name: entry for entry in changes.gone}
        renamed: set[str] = set()
        for former, name in twins:
            if former.name in gone and name not in renamed:
                mirror.rename(source, gone.pop(former.name), name)
                renamed.add(name)
            elif former.name in cover:
                inheritance.carry_over(source.collection, former.name, name)
        found = [former.name for former, _name in twins]
        source.collection.departures.filter(name__in=[*found, *changes.arrived, *changes.new_folders]).delete()
        mirror.remove(source, source.entries.filter(pk__in=[entry.pk for entry in gone.values()]))
        if source.folders != sorted(changes.folders):
            Source.objects.filter(pk=source.pk).update(folders=sorted(changes.folders))


def folders_above(name: str) -> list[str]:
    """Of a file or a folder, the nearest first."""
    return [name[: end + 1] for end in reversed(range(len(name) - 1)) if name[end] == "/"]


def _formers(source: Source, changes: Changes, cover: Cover) -> list[_Former]:
    """Files that have just gone, and restricted ones in any of the collection's folders, now or formerly."""
    if not changes.arrived:
        return []
    formers = {
        entry.name: _Former(entry.name, entry.digest, entry.version.get("size", 0), True) for entry in changes.gone
    }
    if cover:
        entries = Entry.objects.filter(source__collection=source.collection_id, source__kind=Source.Kind.FOLDER)
        for name, digest, version in entries.values_list("name", "digest", "version"):
            if name in cover:
                formers.setdefault(name, _Former(name, digest, version.get("size", 0), False))
        for departure in source.collection.departures.all():
            if departure.name in cover and departure.name not in changes.arrived:
                formers.setdefault(departure.name, _Former(departure.name, departure.digest, departure.size, True))
    return [former for former in formers.values() if former.digest]


def _twins(
    formers: Sequence[_Former], arrived: Mapping[str, int], digest_of: Callable[[str], str]
) -> Iterator[tuple[_Former, str]]:
    """Arrivals with the same bytes as a former file. Among several, one of the same name comes first."""
    sizes, by_digest = {former.size for former in formers if former.size}, defaultdict(list)
    for former in formers:
        by_digest[former.digest].append(former)
    for name, size in arrived.items():
        same = by_digest.get(digest_of(name), []) if size in sizes else []
        for former in sorted(same, key=lambda former: _base(former.name) != _base(name)):
            yield former, name


def _namesakes(formers: Sequence[_Former], arrived: Set[str]) -> Iterator[tuple[_Former, str]]:
    """Arrivals with the name of a file that has gone from another folder."""
    by_base = defaultdict(list)
    for former in formers:
        if former.is_gone:
            by_base[_base(former.name)].append(former)
    for name in sorted(arrived):
        for former in by_base.get(_base(name), []):
            yield former, name


def _base(name: str) -> str:
    return name.rpartition("/")[2].casefold()


def _record_departures(source: Source, changes: Changes, cover: Cover) -> None:
    files = [entry for entry in changes.gone if entry.digest and entry.name in cover]
    departures = [Departure(name=file.name, digest=file.digest, size=file.version.get("size", 0)) for file in files]
    for folder in changes.gone_folders:
        parent = folders_above(folder)[0]
        if any(folder.startswith(prefix) and not parent.startswith(prefix) for prefix in cover.prefixes):
            departures.append(Departure(name=folder))
    for departure in departures:
        departure.collection = source.collection
    Departure.objects.bulk_create(departures, 1000)


def _follow_folders(
    source: Source, changes: Changes, cover: Cover, formers: Sequence[_Former], matches: Sequence[tuple[_Former, str]]
) -> None:
    """A new folder with most of a vanished folder's files is that folder. With less to go on, it is held."""
    if not (cover.prefixes and changes.new_folders):
        return
    collection = source.collection
    sizes = Counter(folder for former in formers for folder in folders_above(former.name))
    received: dict[str, Counter[str]] = defaultdict(Counter)  # by each new folder, from each restricted one
    open_files: Counter[str] = Counter()
    for former, name in matches:
        if former.name not in cover:
            open_files.update(folders_above(name))
        for old, new in zip(folders_above(former.name), folders_above(name), strict=False):
            if old.startswith(cover.prefixes) and new in changes.new_folders:
                received[new][old] += 1

    departures = collection.departures.filter(digest="", left__gte=timezone.now() - SUSPICION_PERIOD)
    settled = set()
    for new in sorted(changes.new_folders):  # a folder before those in it
        for old, count in received[new].items():
            is_most, is_gone = 2 * count > sizes[old], old not in changes.folders
            if is_most and is_gone and count > open_files[new]:
                inheritance.carry_over(collection, old, new)
                settled.add(old)
            elif (is_most or is_gone) and count >= open_files[new]:
                inheritance.hold(collection, old, new)
    departures.filter(name__in=settled).delete()
    for old in departures.exclude(name__in=changes.folders).values_list("name", flat=True):
        unexplained = [new for new in sorted(changes.new_folders) if not open_files[new] and folders_above(new)]
        if [new for new in unexplained if inheritance.hold(collection, old, new)]:
            departures.filter(name=old).delete()
