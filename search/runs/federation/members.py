"""The collections that a federated run searches, each with its own index, restrictions, release and models."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID, uuid5

from search import plugins
from search.core.passage import Passage
from search.index.corpus import PostgresCorpus
from search.index.pooled import PooledCorpus
from search.inference.remote_encoder import is_remote
from search.models import Collection, Document, Index, Run
from search.models.restrictions import hidden_in_each
from search.pipeline.registry import Methods
from search.pipeline.resources import Resources
from search.runs import language_model
from search.runs.assembly import cached_resources


def local_id(federated: UUID | str, collection_id: int) -> UUID:
    """What a federated run or family is called in one collection. The federated id cannot be told from it."""
    return uuid5(UUID(str(federated)), str(collection_id))


@dataclass(frozen=True, eq=False)
class Member:
    run: Run  # the federated run as this collection's plug-ins see it. It is never stored
    index: Index
    methods: Methods
    resources: Resources  # as for a search of this collection alone
    trained: Resources  # the same, with what its release and its feedback add to finding evidence

    @property
    def corpus(self) -> PostgresCorpus:
        assert isinstance(self.resources.corpus, PostgresCorpus)
        return self.resources.corpus

    @property
    def is_remote(self) -> bool:
        """Whether its encoder is on an embedding server."""
        return is_remote(self.index.encoder)

    def may_encode(self, encoders: Iterable[str]) -> bool:
        """Whether text of collections with those encoders may go to its own. A server gets none that it lacks."""
        return not self.is_remote or set(encoders) <= {self.index.encoder}


def load_members(federated: Run, indexes: Mapping[Collection, Index]) -> list[Member]:
    """In the same number of queries, however many they are."""
    hidden, server = hidden_in_each(federated.reader, [each.pk for each in indexes]), language_model.connected()
    plain = [
        plugins.MemberContext(
            _local_run(federated, collection, hidden[collection.pk]),
            index,
            cached_resources(index, hidden[collection.pk], server),
        )
        for collection, index in indexes.items()
    ]
    for plugin in plugins.installed():
        plain = _with_resources(plain, plugin.member_resources(plain))
    trained = plain
    for plugin in plugins.installed():
        trained = _with_resources(trained, plugin.evidence_resources(trained))
    return [
        Member(each.run, each.index, Methods.named(each.run.collection.methods), each.resources, taught.resources)
        for each, taught in zip(plain, trained, strict=True)
    ]


def _local_run(federated: Run, collection: Collection, hidden: frozenset[int]) -> Run:
    shared = ("user_id", "visitor", "parent", "question", "depth", "limit", "filter_data", "style_data")
    run = Run(collection=collection, learn=False, **{name: getattr(federated, name) for name in shared})
    run.pk, run.family = local_id(federated.pk, collection.pk), local_id(federated.family, collection.pk)
    run.reader, run.hidden, run.record = federated.reader, hidden, federated.record
    return run


def _with_resources(members: list[plugins.MemberContext], resources: list[Resources]) -> list[plugins.MemberContext]:
    return [replace(member, resources=own) for member, own in zip(members, resources, strict=True)]


class Members:
    def __init__(self, members: Sequence[Member]) -> None:
        self.all = members
        self._by_collection = {member.run.collection_id: member for member in members}
        self._by_document: dict[int, Member] = {}

    def pooled(self, searched: Iterable[Member], resources: Resources, encoder: str) -> Resources:
        """The resources, on the passages of those members and the term statistics of all."""
        corpus = PooledCorpus([member.corpus for member in searched], [each.corpus for each in self.all], encoder)
        keys = tuple(member.resources.cache_key for member in self.all)
        return replace(resources, corpus=corpus, cache_key=(*resources.cache_key, keys) if all(keys) else ())

    def by_encoder(self) -> list[list[Member]]:
        """Only the vectors of one such group can be compared."""
        groups = defaultdict[str, list[Member]](list)
        for member in self.all:
            groups[member.index.encoder].append(member)
        return list(groups.values())

    def of_collection(self, collection_id: int) -> Member | None:
        return self._by_collection.get(collection_id)

    def holding(self, documents: Iterable[int]) -> list[Member]:
        """In the order of their first document."""
        wanted = list(documents)
        if unknown := set(wanted) - self._by_document.keys():
            rows = Document.objects.filter(pk__in=unknown, collection__in=self._by_collection)
            self._by_document |= {pk: self._by_collection[home] for pk, home in rows.values_list("pk", "collection")}
        return list(dict.fromkeys(self._by_document[pk] for pk in wanted if pk in self._by_document))

    def split(self, passages: Sequence[Passage]) -> dict[Member, set[int]]:
        """The ids of each member's passages. One that has just been deleted is nobody's."""
        ids: dict[Member, set[int]] = {member: set() for member in self.holding(one.document for one in passages)}
        for passage in passages:
            if member := self._by_document.get(passage.document):
                ids[member].add(passage.id)
        return ids
