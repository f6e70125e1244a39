"""Inflates a pack in a process of its own, since a small one can need any amount of memory."""

import contextlib
import json
import os
import resource
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO

from dulwich.object_format import get_object_format
from dulwich.pack import PackData, UnpackedObjectIterator

from search.connectors.git.repository import MOST_ENTRIES, too_many_entries
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import child, limits

MOST_BYTES = 2048 * limits.MB
MOST_SECONDS = 180

Extents = dict[str, tuple[int, int] | None]  # of each object in the spool; None for one that is too large to keep


def unpack(pack: Path, object_format: str, spool: IO[bytes]) -> Extents:
    """Append the pack's objects to the spool. Raises `Problem`."""
    spool.seek(0, os.SEEK_END)
    arguments = [pack, object_format, spool.fileno(), MOST_BYTES, limits.MAX_MEMORY_BYTES, os.getpid()]
    try:
        process = subprocess.run(
            [sys.executable, "-m", __name__, *map(str, arguments)],
            cwd=Path(__file__).resolve().parents[3],
            capture_output=True,
            timeout=MOST_SECONDS,
            pass_fds=[spool.fileno()],
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise Problem(_("Unpacking the repository took more than %(limit)s seconds."), limit=MOST_SECONDS) from None
    except subprocess.CalledProcessError:
        raise Problem(
            _("The repository's data is damaged, or needs more than %(limit)s MB of memory to unpack."),
            limit=limits.MAX_MEMORY_BYTES // limits.MB,
        ) from None
    reply = json.loads(process.stdout)
    if problem := reply.get("problem"):
        raise Problem(problem["template"], **problem["values"])
    return {object_id: extent and tuple(extent) for object_id, extent in reply["extents"].items()}


def _inflate(pack: PackData, spool: IO[bytes], most: int) -> Extents:
    if len(pack) > MOST_ENTRIES:
        raise too_many_entries()
    extents: Extents = {}
    total = 0
    for unpacked in UnpackedObjectIterator.for_pack_data(pack):
        assert unpacked.obj_chunks is not None and unpacked.obj_type_num is not None
        size = sum(map(len, unpacked.obj_chunks))
        if (total := total + size) > most:
            raise Problem(_("The repository unpacks to more than %(limit)s MB."), limit=most // limits.MB)
        object_id = unpacked.sha().hex()
        extents[object_id] = (spool.tell(), size) if size <= limits.MAX_FILE_BYTES else None
        if extents[object_id]:
            spool.writelines(unpacked.obj_chunks)
    return extents


def main(path: str, object_format: str, descriptor: int, most: int, memory: int, parent: int) -> None:
    threading.Thread(target=child.watch, args=(parent, memory), daemon=True).start()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # macOS refuses, and so does Linux under a stricter limit
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))  # which leaves out the mapped pack
    with PackData(path, get_object_format(object_format)) as pack, os.fdopen(descriptor, "ab") as spool:
        try:
            json.dump({"extents": _inflate(pack, spool, most)}, sys.stdout)
        except Problem as problem:
            json.dump({"problem": problem.message.to_json()}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
