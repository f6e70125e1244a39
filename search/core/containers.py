"""Files that hold files. What is inside one is named as if the file were a folder: `export.zip/leave.html`."""

ARCHIVE_SUFFIXES = frozenset({".mbox", ".zip"})  # which have no text of their own
CONTAINER_SUFFIXES = ARCHIVE_SUFFIXES | {".eml", ".msg"}


def is_container(name: str) -> bool:
    return name.lower().endswith(tuple(CONTAINER_SUFFIXES))
