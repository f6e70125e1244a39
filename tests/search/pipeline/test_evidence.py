from datetime import date

import pytest

from search.core.evidence import Evidence
from search.core.passage import Passage
from search.core.question import Filters
from search.pipeline.rank.merge import merge_rankings
from search.pipeline.retrieve.retrievers import cross_language_credit
from tests.search.samples import CHINESE, OFFICES, sources


def test_meaning_finds_what_words_do_not(make_collection, ask):
    assert sources(ask(make_collection(OFFICES), "vacation allowance"))[0] == "leave"


def test_an_exact_identifier_ranks_first_and_a_near_one_is_never_sure(make_collection, ask):
    numbers = range(4400, 4440)
    collection = make_collection(
        [{"source": str(n), "text": f"Article KB-{n} fixes a printer fault."} for n in numbers]
    )
    for depth in ("fast", "auto", "deep"):
        assert sources(ask(collection, "KB-4417", depth=depth))[0] == "4417"
        assert sources(ask(collection, "what printer fault does kb-4417 fix?", depth=depth))[0] == "4417"
    near_miss = ask(collection, "What does KB-4471 fix?").record
    assert near_miss.confidence == "low"
    assert [str(notice) for notice in near_miss.notices] == ["The sources quoted do not mention KB-4471."]


def test_keyword_search_finds_a_chinese_word_inside_a_sentence(make_collection, ask):
    collection = make_collection(CHINESE, languages="english")
    run = ask(collection, "读书会")
    assert sources(run)[0] == "白鹭" and "每周六" in run.record.answer
    assert "do not read the question's language" in str(ask(collection, "鲸鱼吃什么？").record.notices[0])


def test_a_passage_in_the_other_language_is_credited_by_its_rank_in_meaning():
    worded = {1: 2.0, 2: 1.0, 7: 0.0, 8: 0.0, 9: 0.1}
    cosines = {7: 0.9, 2: 0.6, 8: 0.5, 1: 0.4, 9: 0.3}
    assert cross_language_credit(worded, cosines, {7, 8, 9}) == {7: 1.5, 8: 0.75, 9: 0}


def test_filters(make_collection, ask):
    collection = make_collection(OFFICES)
    cases = {
        Filters(sources=("bergen", "leave", "100%'s")): {"bergen", "leave"},
        Filters(exclude_sources=("oslo", "history")): {"bergen", "leave"},
        Filters(after=date(2023, 6, 15)): {"bergen"},
        Filters(before=date(2023, 6, 14)): {"oslo"},
        Filters(sources=("oslo",), after=date(2022, 1, 1)): set(),
    }
    assert {filters: set(sources(ask(collection, "office canteen", filters=filters))) for filters in cases} == cases


def test_only_fast_goes_without_the_reranker_and_limit_only_shortens_the_list(make_collection, ask):
    collection = make_collection(OFFICES)
    runs = {depth: ask(collection, "canteen", depth=depth).record.evidence for depth in ("fast", "auto", "deep")}
    assert [sum("reranker" in item.features for item in found) for found in runs.values()] == [0, 2, 4]
    assert ask(collection, "canteen", limit=1).record.evidence == runs["auto"][:1]


def test_each_subquery_brings_its_best_passage_to_the_top():
    def found(subquery, **scores):
        passages = {name: Passage(ord(name), 1, name, "", "", "") for name in scores}
        return [Evidence(passages[name], score, subqueries=(subquery,)) for name, score in scores.items()]

    ranking = merge_rankings([found("q1", a=3.0, b=2.5, c=1.0), [], found("q3", d=1.0, c=0.9)])
    assert [(item.passage.source, item.subqueries) for item in ranking] == [
        ("a", ("q1",)),
        ("d", ("q3",)),
        ("c", ("q3", "q1")),
        ("b", ("q1",)),
    ]
    assert [item.score for item in ranking] == pytest.approx([3.0, 3.0, 2.9, 2.5])


@pytest.mark.parametrize("rounding", [-3e-10, 3e-10])
def test_a_passage_that_leads_two_rankings_keeps_the_first_ones_features(rounding):
    passage = Passage(1, 1, "a", "", "", "")
    first, second = (Evidence(passage, score, features={"dense": score}) for score in (3.0, 2.0 + rounding))
    assert [item.features for item in merge_rankings([[first], [second]])] == [{"dense": 3.0}]
