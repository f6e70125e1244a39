import random

import pytest

from search.evaluation.experiment import MEASURES

ir_measures = pytest.importorskip("ir_measures", reason="it has no wheel for Linux on Arm")

REFERENCES = {"nDCG@10": ir_measures.nDCG @ 10, "Recall@5": ir_measures.R @ 5, "MRR@10": ir_measures.RR @ 10}


@pytest.mark.parametrize("name", MEASURES)
def test_a_measure_agrees_with_trec_eval(name):
    draw, sources = random.Random(0), [f"d{n}" for n in range(30)]
    for _ in range(200):
        ranking = draw.sample(sources, draw.randint(1, 20))
        grades = {source: draw.randint(-1, 3) for source in draw.sample(sources, draw.randint(1, 15))}
        run = {source: -float(rank) for rank, source in enumerate(ranking)}
        assert MEASURES[name](ranking, grades) == pytest.approx(
            REFERENCES[name].calc_aggregate({"q": grades}, {"q": run})
        )
