"""Document ACLs: documents that only some of a collection's readers may see."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.encoding import iri_to_uri

from search import limits, table_cache
from search.core.containers import is_container
from search.models.collections import ROLE_TABLES, Collection, Role, held_by
from search.models.documents import Document


class Restriction(models.Model):
    """It names a source and not a row, so it holds before the document arrives and after it is replaced or deleted."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="restrictions")
    source = models.CharField(max_length=limits.SOURCE_CHARS)
    prefix = models.BooleanField(default=False)  # it covers every source that starts so
    # A hold: what is there may have come from the restricted name that it `follows`. Only owners see it meanwhile.
    undecided = models.BooleanField(default=False)
    follows = models.CharField(max_length=limits.SOURCE_CHARS, blank=True)
    users = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="+")
    groups = models.ManyToManyField("auth.Group", blank=True, related_name="+")

    class Meta:
        ordering = ["-undecided", "source", "prefix"]
        constraints = [
            models.UniqueConstraint(
                fields=["collection", "source", "prefix", "undecided", "follows"], name="one_restriction"
            )
        ]

    def __str__(self) -> str:
        return f"{self.source}*" if self.prefix else self.source

    @property
    def cover(self) -> "Cover":
        return Cover.from_names([(self.source, self.prefix)])

    @property
    def documents(self) -> models.QuerySet[Document]:
        covered = Document.objects.searchable().filter(self.cover.rows, collection=self.collection_id)
        return covered.defer("text", "layout")

    @property
    def covered(self) -> int:
        return self.documents.count()


_ACL_TABLES = (Restriction, Restriction.users.through, Restriction.groups.through, *ROLE_TABLES)


@dataclass(frozen=True)
class Cover:
    """The names that some restrictions cover. The name of a JSONL file, archive or mail stands for all in it."""

    sources: frozenset[str] = frozenset()
    prefixes: tuple[str, ...] = ()

    @classmethod
    def from_restrictions(cls, restrictions: models.QuerySet[Restriction]) -> "Cover":
        return cls.from_names(restrictions.order_by().values_list("source", "prefix"))

    @classmethod
    def from_names(cls, named: Iterable[tuple[str, bool]]) -> "Cover":
        """Each comes with whether it is a prefix."""
        sources, prefixes = set(), []
        for name, is_prefix in named:
            for spelling in spellings(name):
                if is_prefix:
                    prefixes.append(spelling)
                else:
                    sources.add(spelling)
                    if is_container(spelling):
                        prefixes.append(f"{spelling}/")
        return cls(frozenset(sources), tuple(prefixes))

    def __bool__(self) -> bool:
        return bool(self.sources or self.prefixes)

    def __contains__(self, name: str) -> bool:
        return name in self.sources or name.startswith(self.prefixes)

    def has_part_of(self, container: str) -> bool:
        return any(name.startswith(f"{container}/") for name in (*self.sources, *self.prefixes))

    @property
    def rows(self) -> Q:
        """Of documents or of jobs."""
        covered = Q(source__in=self.sources) | Q(origin__in=self.sources)
        for prefix in self.prefixes:
            covered |= Q(source__startswith=prefix) | Q(origin__startswith=prefix)
        return covered


def spellings(name: str) -> list[str]:
    """A site may redirect to https or to `www.`, and a crawl stores its paths percent-encoded."""
    scheme, _, rest = name.partition("://")
    host, slash, path = rest.partition("/")
    if scheme.lower() not in ("http", "https") or not host:
        return [name]
    sites = (
        f"{start}{www}{host.lower().removeprefix('www.')}" for start in ("http://", "https://") for www in ("", "www.")
    )
    return sorted({name, *(site + slash + form for site in sites for form in (path, iri_to_uri(path)))})


def annotate_restricted(documents: models.QuerySet[Document], collection: Collection) -> models.QuerySet[Document]:
    """Each with whether it is `restricted` to anyone."""
    covered = models.When(Cover.from_restrictions(collection.restrictions.all()).rows, then=True)
    return documents.annotate(restricted=models.Case(covered, default=False))


@table_cache.cached(*_ACL_TABLES)
def denied_names(user_id: int | None, collection_id: int) -> Cover:
    """What a user, or a visitor, may not see. Owners see everything; others must pass each restriction on a name."""
    return _denied_in_each(user_id, [collection_id]).get(collection_id, Cover())


def _denied_in_each(user_id: int | None, collections: Sequence[int]) -> dict[int, Cover]:
    """For those of the collections that keep something from them."""
    restrictions = Restriction.objects.filter(collection__in=collections)
    if not restrictions.exists():
        return {}
    if user_id is not None:
        owned = Collection.objects.filter(held_by(user_id, Role.OWNER))
        restrictions = restrictions.exclude(collection__in=owned).exclude(users=user_id).exclude(groups__user=user_id)
    named = defaultdict[int, list[tuple[str, bool]]](list)
    for collection_id, source, is_prefix in restrictions.order_by().values_list("collection", "source", "prefix"):
        named[collection_id].append((source, is_prefix))
    return {collection_id: Cover.from_names(names) for collection_id, names in named.items()}


@table_cache.cached(*_ACL_TABLES, Document, capacity=200)
def hidden_from(user_id: int | None, collection_id: int) -> frozenset[int]:
    """The ids of the documents that they may not see: those restricted from them, and all that are withdrawn."""
    unseen = denied_names(user_id, collection_id).rows | Q(withdrawn__isnull=False)
    return frozenset(Document.objects.filter(unseen, collection=collection_id).values_list("pk", flat=True))


def hidden_in_each(user_id: int | None, collections: Sequence[int]) -> dict[int, frozenset[int]]:
    """`hidden_from` for several collections, in as many queries as for one."""
    unseen = Q(withdrawn__isnull=False)
    for collection_id, cover in _denied_in_each(user_id, collections).items():
        unseen |= Q(cover.rows, collection=collection_id)
    hidden: dict[int, set[int]] = {collection_id: set() for collection_id in collections}
    for pk, home in Document.objects.filter(unseen, collection__in=collections).values_list("pk", "collection"):
        hidden[home].add(pk)
    return {collection_id: frozenset(documents) for collection_id, documents in hidden.items()}


def restricted_among(collection_id: int, documents: Set[int]) -> set[int]:
    """Those that some reader may not see."""
    if not (documents and (cover := _restricted_names(collection_id))):
        return set()
    return set(Document.objects.filter(cover.rows, pk__in=documents).values_list("pk", flat=True))


@table_cache.cached(Restriction)
def _restricted_names(collection_id: int) -> Cover:
    return Cover.from_restrictions(Restriction.objects.filter(collection=collection_id))


def secret_among(names: set[str], user_id: int | None, collection_id: int) -> set[str]:
    """The sources that they may not be told of, whether or not a document has that source now."""
    if not (names and (cover := denied_names(user_id, collection_id))):
        return set()
    lines = Document.objects.filter(cover.rows, collection=collection_id, source__in=names)
    return {*(name for name in names if name in cover), *lines.values_list("source", flat=True)}
