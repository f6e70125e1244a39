import numpy as np
import pytest

from feedback import memory_queue
from feedback.memory import nearest
from feedback.memory.features import WeightedVote, memory_features
from feedback.memory.similarity import Similarity
from feedback.models import LoggedQuery
from search.collections import actions


def test_it_equals_brute_force_as_topics_come_and_go(db, django_user_model):
    notes, chance = actions.create(django_user_model.objects.create_user("ann"), "notes"), np.random.default_rng(0)
    vectors = {}
    for turn in range(12):
        question = chance.normal(size=5).astype(np.float32)
        memory_queue.mark_stale(notes.pk, first_feedback=True)
        ids, cosines = nearest.cosines(notes.pk, "e", question)
        assert sorted(ids) == sorted(vectors)
        assert np.allclose(cosines, [vectors[pk] @ question for pk in ids], atol=1e-5)
        for pk in [pk for pk in vectors if chance.random() < (0.3, 1)[turn == 6]]:
            del vectors[pk]
            LoggedQuery.objects.filter(pk=pk).delete()
        for at, vector in enumerate(chance.normal(size=(chance.integers(4), 5))):
            fields = {"digest": f"{turn} {at}", "terms": {}, "encoder": "e", "vector": vector}
            vectors[LoggedQuery.objects.create(collection=notes, **fields).pk] = vector


@pytest.mark.parametrize("value", [1, 0.5, -1])
def test_a_single_vote_signals_what_it_would_beside_an_untrusted_one(value):
    vote, idle, given = (
        WeightedVote(1, 1, 7, value, 0.3),
        WeightedVote(2, 1, 7, 1, 0.9),
        ({1: Similarity(0.8, 0.6)}, {1: 0.7}, {7: [7, 8]}),
    )
    alone, tallied = memory_features([vote], *given), memory_features([vote, idle], *given)
    assert [alone[7], alone[8]] == [pytest.approx(tallied[7]), pytest.approx(tallied[8])]
