import numpy as np

from feedback.memory import nearest
from feedback.models import Topic
from search.collections import actions


def test_it_equals_brute_force_as_topics_come_and_go(db, django_user_model):
    notes, chance = actions.create(django_user_model.objects.create_user("ann"), "notes"), np.random.default_rng(0)
    vectors = {}
    for turn in range(12):
        question = chance.normal(size=5).astype(np.float32)
        ids, cosines = nearest.ranked(notes.pk, "e", question)
        assert ids.tolist() == sorted(vectors, key=lambda pk: -vectors[pk] @ question)
        assert np.allclose(cosines, [vectors[pk] @ question for pk in ids], atol=1e-5)
        for pk in [pk for pk in vectors if chance.random() < (0.3, 1)[turn == 6]]:
            del vectors[pk]
            Topic.objects.filter(pk=pk).delete()
        for at, vector in enumerate(chance.normal(size=(chance.integers(4), 5))):
            fields = {"digest": f"{turn} {at}", "terms": {}, "encoder": "e", "vector": vector}
            vectors[Topic.objects.create(collection=notes, **fields).pk] = vector
