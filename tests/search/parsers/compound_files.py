"""Writes small compound files ([MS-CFB]), the container of Office's older formats and of Outlook's messages."""

import struct

_SECTOR, _MINI_SECTOR, _MINI_CUTOFF = 512, 64, 4096
_FREE, _END, _FAT = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD
_STORAGE, _STREAM, _ROOT = 1, 2, 5


class _Sectors:
    def __init__(self, size):
        self.size, self.data, self.table = size, b"", []

    def add(self, data):
        first, count = len(self.table), -(-len(data) // self.size)
        if not count:
            return _END
        self.data += data.ljust(count * self.size, b"\0")
        self.table += [*range(first + 1, first + count), _END]
        return first

    def packed_table(self):
        entries = self.table + [_FREE] * (-len(self.table) % (_SECTOR // 4))
        return struct.pack(f"<{len(entries)}I", *entries)


def compound_file(tree):
    """A name maps to a stream's bytes, or to another such tree."""
    sectors, mini, entries = _Sectors(_SECTOR), _Sectors(_MINI_SECTOR), []

    def add(name, content, sibling):
        entry = {"name": name, "kind": _STORAGE, "sibling": sibling, "child": _FREE, "start": 0, "size": 0}
        number = len(entries)
        entries.append(entry)
        if isinstance(content, dict):
            for child in sorted(content, key=lambda each: (len(each), each.upper()), reverse=True):
                entry["child"] = add(child, content[child], entry["child"])
        else:
            start = (mini if len(content) < _MINI_CUTOFF else sectors).add(content)
            entry.update(kind=_STREAM, start=start, size=len(content))
        return number

    add("Root Entry", tree, _FREE)
    entries[0].update(kind=_ROOT, start=sectors.add(mini.data), size=len(mini.data))
    mini_table = mini.packed_table()
    mini_start, directory = sectors.add(mini_table), sectors.add(b"".join(_entry(**each) for each in entries))
    count = len(sectors.table) // (_SECTOR // 4 - 1) + 1
    places = [*range(len(sectors.table), len(sectors.table) + count), *[_FREE] * (109 - count)]
    sectors.table += [_FAT] * count
    fields = (count, directory, 0, _MINI_CUTOFF, mini_start, len(mini_table) // _SECTOR, _END, 0)
    header = struct.pack("<16x5H10x117I", 0x3E, 3, 0xFFFE, 9, 6, *fields, *places)
    return bytes.fromhex("D0CF11E0A1B11AE1") + header + sectors.data + sectors.packed_table()


def _entry(name, kind, sibling, child, start, size):
    spelled = f"{name}\0".encode("utf-16-le")
    return struct.pack("<64sHBB3I36xIQ", spelled, len(spelled), kind, 1, _FREE, sibling, child, start, size)
