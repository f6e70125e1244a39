"""A simulated owner who works through the inbox. They know each question's right document."""

from collections.abc import Sequence
from dataclasses import replace

from agents.simulation.world import World
from feedback.inbox import items, ranking, settling
from feedback.memory.similarity import wording_key
from feedback.models import InboxItem
from search.core.question import Filters
from search.evaluation.beir import Query
from search.runs import assembly

_SEARCH = 3  # actions to find a passage that is not offered: to ask, to choose and to save


def settle_next(world: World, queries: Sequence[Query], by_arrival: bool = False) -> int:
    """The first item, or else the oldest complaint. Returns the actions that it took, or 0 if nothing waits."""
    world.settle()
    collection, index = world.collection, world.collection.live_index()
    demands = [demand for demand in ranking.ranked(collection) if demand.complained]
    if not (demands and index):
        return 0
    demand = min(demands, key=lambda one: one.item) if by_arrival else demands[0]
    (item,) = items.load(collection.owner, collection, [demand])
    by_words = {wording_key(query.text): query for query in queries}
    asked = [replace(by_words[wording_key(one.question)], text=one.question) for one in item.wordings]
    right = tuple(source for source, grade in asked[0].grades.items() if grade > 0)
    offered = [passage.id for passage in item.passages if passage.source in right]
    resources = assembly.resources(index)
    found = offered or list(resources.corpus.nearest(resources.vector(asked[0].text), Filters(sources=right), 1))
    others = [query.text for query in asked if query.grades.keys().isdisjoint(right)]
    decision = (
        settling.Decision("verify", passages=found[:1], leave_out=others) if found else settling.Decision("dismiss")
    )
    settling.settle(collection.owner, InboxItem.objects.get(pk=item.id), decision)
    return (1 if offered else _SEARCH) + len(others)
