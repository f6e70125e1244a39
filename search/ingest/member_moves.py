"""Restrictions on paths inside an archive, when its new version no longer has those paths."""

from collections.abc import Set

from django.db import transaction

from search.index import writing
from search.models import Job
from search.models.restrictions import Cover
from search.restrictions.inheritance import Inheritance


@transaction.atomic
def follow(container: Job, members: Set[str]) -> None:
    """`members` are the new version's names. Call it before they are handed in, so that restrictions are there first.

    Each export of a wiki names its top folder anew, so a restriction goes to the same path under the new one. If there
    is none, any unknown file may be the restricted one, moved and rewritten, and is held for an owner.
    """
    collection, root = container.collection, f"{container.source}/"
    writing.lock(collection.pk)
    former = set(collection.documents.filter(origin=container.source).values_list("source", flat=True))
    dropped, arrived = former - members, members - former
    if not (dropped and arrived):
        return
    inheritance = Inheritance(collection)
    tops = {_split(name, root)[0] for name in arrived} | {root}
    open_paths = {_split(name, root)[1] for name in dropped if not inheritance.unmet(inheritance.covering(name), root)}
    unknown = sorted(name for name in arrived if _split(name, root)[1] not in open_paths)
    lost = []
    for name, prefix in list(collection.restrictions.filter(source__startswith=root).values_list("source", "prefix")):
        if not _covers(name, prefix, dropped) or _covers(name, prefix, members):
            continue
        paths = {_split(name, root)[1], name.removeprefix(root)} - {""}
        successors = sorted(top + path for top in tops for path in paths if _covers(top + path, prefix, arrived))
        for new in successors:
            inheritance.carry_over(name, new, prefix)
        if not successors:
            lost.append(name)
    for name in lost:
        for new in unknown:
            inheritance.hold(name, new)


def _split(name: str, root: str) -> tuple[str, str]:
    """Its top folder inside the archive, and its path below that."""
    folder, slash, below = name.removeprefix(root).partition("/")
    return (f"{root}{folder}/", below) if slash else (root, folder)


def _covers(name: str, prefix: bool, sources: Set[str]) -> bool:
    cover = Cover.from_names([(name, prefix)])
    return any(source in cover for source in sources)
