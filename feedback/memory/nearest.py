"""The vectors of a collection's questions with feedback, held in this process: a scan in SQL grows too slow."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from django.db.models import BinaryField, Count, Func, Sum
from numpy.typing import NDArray

from feedback.models import Topic
from search.inference.runtime import Floats


@dataclass
class _Held:
    """One value, which is swapped whole, so threads need no lock."""

    table: tuple[NDArray[np.int64], Floats] = field(
        default_factory=lambda: (np.empty(0, np.int64), np.empty((0, 0), np.float32))
    )


@lru_cache(16)
def _held(collection_id: int | None, encoder: str) -> _Held:
    return _Held()


def ranked(collection_id: int | None, encoder: str, vector: Floats) -> tuple[NDArray[np.int64], Floats]:
    """Every topic and its cosine, nearest first. A topic's vector never changes while its encoder stays."""
    topics, held = Topic.objects.filter(collection=collection_id, encoder=encoder), _held(collection_id, encoder)
    (ids, matrix), now = held.table, topics.aggregate(count=Count("pk"), sum=Sum("pk"))
    if (now["count"], now["sum"] or 0) != (len(ids), int(ids.sum())):
        present = np.array(topics.values_list("pk", flat=True), np.int64)
        new = topics.filter(pk__in=np.setdiff1d(present, ids).tolist())
        rows = dict(new.values_list("pk", Func("vector", function="vector_send", output_field=BinaryField())))
        # The wire format has a header the size of one float.
        vectors = np.frombuffer(b"".join(rows.values()), ">f4").reshape(-1, len(vector) + 1)[:, 1:]
        staying = np.isin(ids, present)
        matrix = np.concatenate([matrix[staying].reshape(-1, len(vector)), vectors], dtype=np.float32)
        ids = np.concatenate([ids[staying], np.array(list(rows), np.int64)])
        held.table = ids, matrix
    cosines = np.einsum("ij,j->i", matrix.reshape(-1, len(vector)), vector)  # on this thread alone, unlike `@`
    order = np.argsort(-cosines, kind="stable")
    return ids[order], cosines[order]
