import numpy as np
import pytest

from search.pipeline.calibration import Calibration, fit
from tests.search.samples import OFFICES


def leads(skill, spread=0.05):
    return (spread * (np.random.default_rng(0).normal(size=(128, 100)) - skill)).tolist()


def test_with_no_probes_the_usual_weight_holds():
    assert fit([]) == Calibration()


def test_an_encoder_that_cannot_find_the_probes_gets_almost_no_say():
    assert fit(leads(skill=0)).dense_weight < 0.1 * fit(leads(skill=2.5)).dense_weight


def test_an_encoder_with_a_narrow_range_of_cosines_gets_the_same_say():
    wide, narrow = fit(leads(2.2, spread=0.06)), fit(leads(2.2, spread=0.02))
    assert narrow.found == wide.found
    assert narrow.dense_weight == pytest.approx(3 * wide.dense_weight, rel=0.25)


def test_a_collection_of_near_duplicates_leans_on_keywords(make_collection):
    boilerplate = "This part is covered by the standard warranty and ships within three working days."
    alike = make_collection([{"source": f"{n}", "text": f"{boilerplate} Code {n}."} for n in range(40)], slug="alike")
    varied = make_collection(OFFICES, slug="varied")
    assert alike.live_index().calibration["found"] < 0.25 < 0.6 < varied.live_index().calibration["found"]
