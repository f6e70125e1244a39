import numpy as np

from feedback.training.trainers.genrt import Lists, train_weights
from search.pipeline.experimental import genrt
from tests.feedback.driving import kept, run_of
from tests.feedback.training.conftest import question


def lists(seed, count=120):
    """The reranker knows which passages are wanted, though the score hardly does, and their number varies."""
    chance, rows, values = np.random.default_rng(seed), [], []
    for _ in range(count):
        size = chance.integers(3, genrt.LISTED + 1)
        wanted = np.r_[chance.permutation([1, *(chance.random(2) < 0.5)]), np.zeros(genrt.LISTED - 3)]
        signals = [{"reranker": 8 * each - 4 + chance.normal()} for each in wanted]
        rows.append(genrt.features((2 - 0.05 * np.arange(size)).tolist(), signals, list(range(size))))
        values.append(wanted)
    return Lists(np.array(rows), np.array(values), np.ones(count))


def test_it_learns_to_reorder_and_to_stop_better_than_any_fixed_cut():
    test, as_found = lists(1), np.tile(np.arange(genrt.LISTED), (120, 1))
    order, count = genrt.read(train_weights(lists(0), 1), test.rows)
    assert (np.sort(order) == as_found).all() and (count <= test.rows[:, :, 0].sum(1)).all()
    assert test.tdcg(order, 1)[np.arange(120), count - 1].mean() > test.tdcg(as_found, 1).mean(0).max() + 0.4


def test_the_nightly_job_trains_it_and_serves_it_only_once_proved(shop, teach, train, api):
    assert kept(run_of(api, question("broom"), learn=False))[0] == "index broom"
    teach()
    assert train(parts=["list_model"])["release"] == 1
    run = run_of(api, question("broom"), learn=False)
    assert kept(run) == ["page broom"] and "list" in run["evidence"][0]["shares"]
    assert train(parts=["list_model"])["release"] is None
