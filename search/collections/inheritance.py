"""Restrictions that pass from one name to another, when a file or a folder is moved or copied.

A folder's name ends with a slash. Call these with the collection locked.
"""

from django.db.models import QuerySet
from django.utils.encoding import uri_to_iri

from search.collections.audience import Audience
from search.models import Collection, Restriction
from search.models.restrictions import spellings


def carry_over(collection: Collection, old: str, new: str) -> None:
    """Whoever may not see the old name may not see the new one either."""
    unmet = _unmet(collection, old, new)
    if decided := [restriction for restriction in unmet if not restriction.undecided]:
        restriction, is_new = collection.restrictions.get_or_create(
            source=new, prefix=new.endswith("/"), undecided=False
        )
        audiences = [Audience.of(each) for each in (decided if is_new else [*decided, restriction])]
        Audience.common(audiences).apply(restriction)
    for restriction in unmet:
        if restriction.undecided:
            hold(collection, restriction.follows, new, always=True)


def hold(collection: Collection, old: str, new: str, always: bool = False) -> bool:
    """Keep the new name for the owners until one decides whether it is the old one. True if it is now held.

    Unless `always`, nothing is held that is at least as restricted as the old name already.
    """
    if any(restriction.undecided for restriction in covering(collection, new)):
        return True
    if not (always or _unmet(collection, old, new)):
        return False
    collection.restrictions.create(source=new, prefix=new.endswith("/"), undecided=True, follows=old)
    return True


def release(collection: Collection, name: str) -> None:
    """Drop the hold on a name, once it has passed to another."""
    collection.restrictions.filter(source=name, undecided=True).delete()


def _unmet(collection: Collection, old: str, new: str) -> list[Restriction]:
    """The restrictions on the old name that keep out someone whom those on the new name let in."""
    if not (over_old := list(covering(collection, old))):
        return []
    over_new = list(covering(collection, new))
    audiences = [Audience.of(restriction) for restriction in over_new if not restriction.undecided]
    return [
        restriction
        for restriction in over_old
        if restriction not in over_new and not any(audience.within(Audience.of(restriction)) for audience in audiences)
    ]


def covering(collection: Collection, name: str) -> QuerySet[Restriction]:
    names = {*spellings(name), *spellings(uri_to_iri(name))} if "://" in name else {name}
    starts = {spelling[:end] for spelling in names for end in range(1, len(spelling) + 1)}
    restrictions = collection.restrictions.all()
    return restrictions.filter(source__in=names) | restrictions.filter(source__in=starts, prefix=True)
