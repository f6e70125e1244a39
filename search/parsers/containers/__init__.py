"""Files that hold files: ZIP archives, mailboxes and mail. Inner ones are unpacked too, within the same limits."""

from collections import Counter
from typing import IO

from search.core.containers import ARCHIVE_SUFFIXES, CONTAINER_SUFFIXES
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.parsers import limits
from search.parsers.containers import mailboxes, zips
from search.parsers.containers.entry import Entry
from search.parsers.formats import check_file, errors_as_problems
from search.parsers.kinds import IMAGE_SUFFIXES, is_document, suffix_of
from search.parsers.sandbox import Member

_KINDS_LISTED = 8


class _OverLimit(Exception):
    """Unlike a damaged file, it fails the outermost container."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Unpacker:
    def __init__(self, spool: IO[bytes]) -> None:
        self.members: list[Member] = []
        self._spool = spool
        self._skipped: Counter[str] = Counter()  # by extension
        self._taken: Counter[str] = Counter()  # paths
        self._entries = self._bytes = 0

    def unpack(self, name: str, data: bytes) -> None:
        try:
            self._add_entries(_list_entries(name, data), "", 1)
        except _OverLimit as excess:
            raise excess.problem from None
        if suffix_of(name) in ARCHIVE_SUFFIXES and not self.members:
            raise Problem(_("The archive has no file of a kind that can be read."))

    @property
    def unread(self) -> list[Message]:
        if not self._skipped:
            return []
        kinds = ", ".join(f"{kind} ({count})" for kind, count in self._skipped.most_common(_KINDS_LISTED))
        more = ", …" if len(self._skipped) > _KINDS_LISTED else ""
        return [Message(_("Files of these kinds were not read: %(kinds)s."), {"kinds": kinds + more})]

    def _add_entries(self, entries: list[Entry], folder: str, depth: int) -> None:
        wanted = self._select(entries)
        self._entries += len(wanted)
        self._bytes += sum(entry.size for entry in wanted if entry.size <= limits.MAX_FILE_BYTES)
        if self._entries > limits.MAX_MEMBERS:
            raise _OverLimit(limits.too_many_members())
        if self._bytes > limits.MAX_UNPACKED_BYTES:
            raise _OverLimit(limits.unpacks_too_large())
        if wanted and depth > limits.MAX_ARCHIVE_DEPTH:
            template = _("The file has archives or mail nested deeper than the limit of %(limit)s levels. Unpack it.")
            raise _OverLimit(Problem(template, limit=limits.MAX_ARCHIVE_DEPTH))
        for entry in wanted:
            path = self._unique(folder + entry.path)
            try:
                self._add(entry, path, depth)
            except Problem as problem:
                self.members.append(Member(path, entry.filename, problem=problem))

    def _select(self, entries: list[Entry]) -> list[Entry]:
        """Pictures beside documents are their icons and illustrations. An archive of pictures alone holds scans."""
        readable = [entry for entry in entries if is_document(entry.filename)]
        wanted = [entry for entry in readable if suffix_of(entry.filename) not in IMAGE_SUFFIXES] or readable
        kept = set(wanted)
        self._skipped.update(_kind(entry) for entry in entries if entry not in kept)
        return wanted

    def _add(self, entry: Entry, path: str, depth: int) -> None:
        suffix = suffix_of(entry.filename)
        limits.check_file_size(entry.size)
        with errors_as_problems(suffix, b""):
            data = entry.read()
        inner = _list_entries(entry.filename, data) if suffix in CONTAINER_SUFFIXES else []
        if suffix not in ARCHIVE_SUFFIXES:
            self._spool.write(data)
            self.members.append(Member(path, entry.filename, len(data)))
        self._add_entries(inner, f"{path}/", depth + 1)

    def _unique(self, path: str) -> str:
        """Two attachments, or two messages of a mailbox, can have the same name."""
        self._taken[path] += 1
        if (count := self._taken[path]) == 1:
            return path
        stem = path[: len(path) - len(suffix_of(path))]
        return self._unique(f"{stem} ({count}){path.removeprefix(stem)}")


def _list_entries(name: str, data: bytes) -> list[Entry]:
    suffix = check_file(name, data)
    with errors_as_problems(suffix, data):
        if suffix == ".zip":
            return zips.list_files(data)
        return mailboxes.list_messages(data) if suffix == ".mbox" else mailboxes.list_attachments(data)


def _kind(entry: Entry) -> str:
    return (suffix_of(entry.filename) or entry.filename)[:20]
