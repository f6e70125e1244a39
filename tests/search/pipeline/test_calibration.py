import numpy as np
import pytest

from search.index.choice import ENGLISH
from search.inference import anchors, store
from search.inference.runtime import ANSWERING_SCORE, UNRELATED_SCORE, Reranker
from search.pipeline.calibration import Calibration
from tests.search.samples import OFFICES


def test_similarity_runs_from_unrelated_to_the_same_whatever_the_floor():
    crowded = Calibration(floor=0.7)
    assert [crowded.similarity(cosine) for cosine in (0.7, 0.85, 1)] == pytest.approx([0, 0.5, 1])


def test_encoders_with_different_ranges_of_cosines_get_one_scale(make_collection, ask):
    english, multilingual = (
        make_collection(OFFICES, slug=name, languages=name) for name in ("english", "multilingual")
    )
    assert english.live_index().calibration["floor"] < 0.15 < 0.4 < multilingual.live_index().calibration["floor"]
    for collection in (english, multilingual):
        answered, refused = (
            ask(collection, text).record for text in ("When did the Oslo office open?", "How hot is lava?")
        )
        assert answered.confidence == "high" and answered.evidence[0].features["dense"] > 0.5
        assert refused.abstained and refused.evidence[0].features["dense"] < 0.2


def test_a_reranker_scores_the_same_whatever_the_scale_of_its_logits():
    class Squeezed(Reranker):
        def logits(self, question, texts):
            return super().logits(question, texts) / 40 + 0.5

    stock, squeezed = store.reranker(ENGLISH.reranker), Squeezed(store.fetch("reranker", ENGLISH.reranker))
    texts = [document["text"] for document in OFFICES]
    assert squeezed.scores("canteen", texts) == pytest.approx(stock.scores("canteen", texts), abs=0.01)
    answers = np.mean([squeezed.scores(pair.question, [pair.answer])[0] for pair in anchors.ENGLISH])
    assert answers == pytest.approx(ANSWERING_SCORE, abs=0.01)
    assert squeezed.scores("How hot is lava?", texts).max() == pytest.approx(UNRELATED_SCORE, abs=1)


def test_a_collection_of_near_duplicates_leans_on_keywords(make_collection):
    boilerplate = "This part is covered by the standard warranty and ships within three working days."
    alike = make_collection([{"source": f"{n}", "text": f"{boilerplate} Code {n}."} for n in range(40)], slug="alike")
    varied = make_collection(OFFICES, slug="varied")
    assert Calibration(**alike.live_index().calibration).trust < 0.6
    assert Calibration(**varied.live_index().calibration).trust == 1
