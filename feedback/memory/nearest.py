"""A cache of the logged queries' vectors, in this process: a scan in SQL grows too slow."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import BinaryField, Func
from numpy.typing import NDArray

from feedback.models import LoggedQuery
from search import table_cache
from search.core.vectors import Floats

Ids = NDArray[np.int64]


class _Table(NamedTuple):
    version: object
    ids: Ids
    vectors: Floats


@lru_cache(16)
def _cache(collection_id: int | None, encoder: str, dimensions: int) -> list[_Table]:
    """One table, which is swapped whole, so threads need no lock."""
    return [_Table((), np.empty(0, np.int64), np.empty((0, dimensions), np.float32))]


def cosines(collection_id: int | None, encoder: str, vector: Floats) -> tuple[Ids, Floats]:
    """Every topic, and its cosine."""
    version = table_cache.stamp(LoggedQuery)
    cache = _cache(collection_id, encoder, len(vector))
    if (table := cache[0]).version != version:
        topics = LoggedQuery.objects.filter(collection=collection_id, encoder=encoder)
        present = np.array(topics.aggregate(ids=ArrayAgg("pk", default=[]))["ids"], np.int64)
        new = topics.filter(pk__in=np.setdiff1d(present, table.ids).tolist())
        rows = dict(new.values_list("pk", Func("vector", function="vector_send", output_field=BinaryField())))
        # The wire format has a header the size of one float.
        added = np.frombuffer(b"".join(rows.values()), ">f4").reshape(-1, len(vector) + 1)[:, 1:]
        staying = np.isin(table.ids, present)
        ids = np.concatenate([table.ids[staying], np.array(list(rows), np.int64)])
        cache[0] = table = _Table(version, ids, np.concatenate([table.vectors[staying], added], dtype=np.float32))
    return table.ids, np.einsum("ij,j->i", table.vectors, vector)  # on this thread alone, unlike `@`
