"""A collection that comes back is for its first owner alone, since nothing tells who might last see what in it."""

from collections import Counter

from search.connectors.models import WebSearch
from search.models import Collection
from whetstone.operations import tombstones
from whetstone.operations.backups.replaced import Replaced
from whetstone.runtime.console import say


def carry(live: Replaced) -> Counter[str]:
    absent = Collection.objects.exclude(pk__in=live.collections)
    returned = [collection for collection in absent if live.has_tombstone(collection) or live.knew(collection)]
    for collection in returned:
        _unshare(collection)
        tombstones.remove(collection)
        say(
            f"The deleted collection '{collection.slug}' is back, private and for {collection.owner.username} alone. "
            "They can check its restrictions and share it again."
        )
    for collection in live.rows(Collection):
        if collection.pk not in live.collections:  # this restore deletes it, and another may bring it back
            tombstones.add(collection)
    return Counter({"deleted collections made private": len(returned)})


def _unshare(collection: Collection) -> None:
    Collection.objects.filter(pk=collection.pk).update(public=False)
    collection.memberships.all().delete()
    collection.group_memberships.all().delete()
    collection.invitations.all().delete()
    WebSearch.objects.filter(collection=collection).delete()
