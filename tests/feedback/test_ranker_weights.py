import pytest
from pydantic import TypeAdapter

from feedback.models import Release
from feedback.schemas.features import MemoryFeatures
from feedback.schemas.release_config import ReleaseConfig
from search.core.evidence import Candidate, FeedbackBoosts, Hit, Search
from search.core.passage import Passage
from search.core.question import Filters
from search.core.record import Record
from search.pipeline.rank.linear import LinearRanker

STORED = {
    "fusion": {"words": 0.5, "nearness": 0.25, "meaning": 2.0, "reranker": 3.0},
    "memory": [0.0, 0.0, 0.1, 0.2, 0.3, 0.4, 0.6],
    "nudge": 0.7,
}
CANDIDATE = Candidate(
    Passage(1, 1, "", "", "", ""),
    {"keyword": 1.0, "nearness": 0.4, "dense": 0.5, "cluster": 0.2, "reranker": 0.1},
    {"keyword": 7.0, "dense": 0.3, "reranker": -2.0},
)


def test_stored_weights_score_by_name_and_are_stored_as_they_were():
    ranker = Release(recipe_data=STORED).config.ranker()
    (item,) = ranker.rank([CANDIDATE])
    assert item.contributions == pytest.approx({"keyword": 0.6, "dense": 1.2, "reranker": 0.3})
    assert item.score == pytest.approx(2.1)
    assert item.features == {"keyword": 7.0, "nearness": 0.4, "dense": 0.3, "cluster": 0.2, "reranker": -2.0}
    assert (ranker.weight("wide_support"), ranker.weight("credible_support"), ranker.weight("nudge")) == (0.1, 0.6, 0.7)

    release = Release()
    release.config = ReleaseConfig().with_ranker(ranker)
    assert release.recipe_data == STORED


def test_a_folds_weights_may_be_stored_as_a_list():
    (fold,) = Release(recipe_data={"by_fold": [list(range(13))]}).config.by_fold
    assert [fold[name] for name in ("keyword", "dense", "reranker", "support", "nudge")] == [0, 2, 4, 5, 12]


def test_feedback_weighs_nothing_until_it_is_fitted():
    feedback = MemoryFeatures(*[1.0] * 7)._asdict() | {"nudge": 1.0}
    assert ReleaseConfig().ranker().score(feedback) == 0
    assert ReleaseConfig().ranker(MemoryFeatures(support=0.5)).score(feedback) == 0.5


def test_runs_are_stored_with_the_apis_names():
    record = Record(
        evidence=tuple(LinearRanker().rank([CANDIDATE])),
        searches=(Search("", Filters(), (Hit(1, 1.0, {"dense": 0.3}, {"dense": 1.0}),)),),
        recalled=FeedbackBoosts({1: 0.5}),
    )
    data = TypeAdapter(Record).dump_python(record, mode="json")
    assert data["evidence"][0].keys() & data["searches"][0]["hits"][0].keys() >= {"signals", "shares"}
    assert data["recalled"]["lifts"] == {"1": 0.5} and TypeAdapter(Record).validate_python(data) == record
