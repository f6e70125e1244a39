"""Previews of chains, as hand-made records over a real index."""

from dataclasses import replace

import pytest

from feedback.store.improvement import FULLER, SURER, _drops_a_point, improvement
from search.core.answer import Citation, Sentence
from search.core.evidence import Evidence, Hit, Search
from search.core.passage import Passage
from search.core.plan import Plan
from search.core.question import Filters
from search.core.record import Record
from search.index.corpus import PostgresCorpus

QUESTION = "Which river flows through the town where Ivo Marsh was born?"
TEXTS = {
    "Ivo Marsh": "Ivo Marsh was born in Sorhaven.",
    "Sorhaven": "Sorhaven lies on the Elde.",
    **{f"Note {at}": f"Parcel {at} left at dawn." for at in range(6)},
}
NOTES = list(TEXTS)[2:]


@pytest.fixture
def judge(make_collection):
    """Each answer is its sources' titles, best first, the ones that it cites, and its confidence."""
    index = make_collection(
        [{"source": name, "title": name, "text": text} for name, text in TEXTS.items()]
    ).live_index()
    corpus = PostgresCorpus(index)
    passages = {each.title: each for each in corpus.passages(list(index.passages.values_list("pk", flat=True)))}

    def record(searches, titles, cited, confidence, link):
        evidence = [
            Evidence(passages[name], 1, features={"link": link} if name == "Sorhaven" else {}) for name in titles
        ]
        found = [Search(QUESTION, Filters(), tuple(Hit(passages[name].id, 1, {}, {}) for name in titles))]
        found += [Search(QUESTION, Filters(), (Hit(passages[name].id, 1, {}, {}),)) for name in cited]
        sentences = [Sentence(TEXTS[name], "source", (Citation(passages[name].id, TEXTS[name]),)) for name in cited]
        made = Record(plan=Plan.from_texts(QUESTION, searches), evidence=tuple(evidence), searches=tuple(found))
        return replace(made, sentences=tuple(sentences), confidence=confidence)

    def judge(before, after, link=0):
        chain = [QUESTION, "Ivo Marsh birthplace", "river of #2"]
        return improvement(record([QUESTION], *before, link), record(chain, *after, link), [QUESTION], corpus)

    return judge


@pytest.mark.parametrize(("link", "verdict"), [(1.5, FULLER), (-3, None)])
def test_a_chain_is_offered_for_a_passage_that_a_strong_link_brings_in(judge, link, verdict):
    before = ["Ivo Marsh", *NOTES], ["Ivo Marsh"], "high"
    assert judge(before, (["Ivo Marsh", "Sorhaven", *NOTES], ["Ivo Marsh", "Sorhaven"], "high"), link) == verdict


def test_a_chain_that_reads_as_surer_is_not_offered_if_it_drops_a_likely_passage(judge):
    before = [*NOTES[:4], "Ivo Marsh"], NOTES[:1], "low"
    assert judge(before, (before[0], NOTES[:2], "high")) == SURER
    assert judge(before, ([*NOTES, "Ivo Marsh"], NOTES[:2], "high")) is None


def test_characters_that_are_neighbours_across_words_are_no_point_of_a_chinese_question():
    def citing(question, *texts):
        passages = [Passage(at, at, "", "", "", text) for at, text in enumerate(texts)]
        said = tuple(Sentence(each.text, "source", (Citation(each.id, each.text),)) for each in passages)
        plan = Plan.from_texts(question, [question])
        return Record(plan=plan, evidence=tuple(Evidence(each, 1) for each in passages), sentences=said)

    def drops(question):
        before = citing(question, "客户会比较白杨版和银杏版的售后，问哪个更便宜。")
        after = citing(question, "白杨版每月收费 68 元。", "银杏版每月收费 199 元。")
        return _drops_a_point(before, after, ["{a}和{b}哪个更便宜？"])

    assert not drops("白杨版和银杏版哪个更便宜？") and drops("白杨版和银杏版的售后哪个更便宜？")
