"""Collections that were made private, and restrictions that were added or narrowed."""

from collections import Counter, defaultdict
from collections.abc import Set

from django.contrib.auth.models import Group

from search.models import Collection, Document, Restriction
from search.restrictions.audience import Audience
from search.restrictions.inheritance import Inheritance
from whetstone.operations.backups.replaced import Columns, Replaced

COLUMNS: Columns = {
    Restriction: (),
    Restriction.users.through: (),
    Restriction.groups.through: (),
    Group: (),
    Document: ("id", "collection_id", "source", "origin"),
}


def carry(live: Replaced) -> Counter[str]:
    private = [pk for pk, collection in live.collections.items() if not collection.public]
    hidden = Collection.objects.filter(pk__in=private, public=True).update(public=False)
    users, groups = _audiences(live, "user", live.users.keys()), _audiences(live, "group", _shared_groups(live))
    rules = [rule for rule in live.rows(Restriction) if rule.collection_id in live.collections]
    count = sum(_impose(rule, users[rule.pk], groups[rule.pk]) for rule in rules)
    _cover_former_names(live)
    return Counter({"collections made private": hidden, "restrictions": count})


def _shared_groups(live: Replaced) -> set[int]:
    """Once the two have diverged, one id may stand for different groups."""
    names = dict(Group.objects.values_list("pk", "name"))
    groups = (group for group in live.rows(Group) if group.pk in names)
    return {group.pk for group in groups if not live.has_diverged or group.name == names[group.pk]}


def _audiences(live: Replaced, kind: str, shared: Set[int]) -> defaultdict[int, set[int]]:
    """The users or the groups that each restriction names, of those that the backup has too."""
    named = defaultdict(set)
    for row in live.rows(getattr(Restriction, f"{kind}s").through):
        if (pk := getattr(row, f"{kind}_id")) in shared:
            named[row.restriction_id].add(pk)
    return named


def _impose(rule: Restriction, users: set[int], groups: set[int]) -> bool:
    """Whether that changed who may see anything."""
    (unique,) = Restriction._meta.total_unique_constraints
    values = {field: getattr(rule, field.attname) for field in rule._meta.concrete_fields if not field.primary_key}
    key = {field.attname: value for field, value in values.items() if field.name in unique.fields}
    others = {field.attname: value for field, value in values.items() if field.name not in unique.fields}
    restriction, is_new = Restriction.objects.update_or_create(**key, defaults=others)
    before = Audience.from_restriction(restriction)
    restriction.users.set(users if is_new else users & before.users)
    restriction.groups.set(groups if is_new else groups & before.groups)
    return is_new or Audience.from_restriction(restriction) != before


def _cover_former_names(live: Replaced) -> None:
    """A document that was renamed and then restricted comes back under its former name."""
    later = {(document.collection_id, document.pk): document for document in live.rows(Document)}
    for collection in Collection.objects.filter(pk__in=live.collections, restrictions__isnull=False).distinct():
        inheritance = Inheritance(collection)
        for document in collection.documents.only("collection", "source", "origin"):
            if renamed := later.get((collection.pk, document.pk)):
                for name in {renamed.source, renamed.origin} - {document.source, document.origin, ""}:
                    inheritance.carry_over(name, document.source)
