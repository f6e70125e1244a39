"""Matching by meaning, with the default models. None of these questions is in the training set."""

import random
from functools import partial

import numpy as np
import pytest

from feedback.schemas.patterns import fill
from feedback.store.examples import masked
from feedback.store.matching.matcher import Candidate, Matcher, pattern_vectors
from feedback.store.matching.slot_filling import SPAN_MODEL, candidate_spans, likeliest_assignments, score
from feedback.store.matching.span_features import span_features
from search.index import choice
from search.inference import store

CHEAPER, DEPUTY = "Which is cheaper, {A} or {B}?", "Who is the deputy of {A}?"


def matcher(question, pair=choice.ENGLISH, entailment=True):
    model = partial(store.entailment, choice.entailment_for(pair.reranker)) if entailment else lambda: None
    return Matcher(question, store.encoder(pair.encoder), model)


def matched(question, *patterns, **options):
    by, encoder = matcher(question, **options), store.encoder(options.get("pair", choice.ENGLISH).encoder)
    vectors = zip(patterns, pattern_vectors(patterns, encoder), strict=True)
    near = [Candidate(pattern, at, float(vector @ by.vector())) for at, (pattern, vector) in enumerate(vectors)]
    found = by.matches(dict.fromkeys(by.shortlist(near), ()))
    return [(reading.pattern, *reading.slots.values()) for reading in found]


@pytest.mark.parametrize(
    "question",
    [
        "Is Cedar cheaper than Dogwood?",
        "Which one is cheaper, Cedar or Dogwood?",
        "Which costs less, Cedar or Dogwood?",
        "Between Cedar and Dogwood, which has the lower price?",
    ],
)
@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_a_rewording_fills_the_slots_in_any_letter_case(question, case):
    assert matched(case(question), CHEAPER, DEPUTY) == [(CHEAPER, case("Cedar"), case("Dogwood"))]


@pytest.mark.parametrize(
    "question", ["Which is older, Cedar or Dogwood?", "Who sells Cedar and Dogwood?", "Cedar", "Is it?", "?"]
)
def test_a_look_alike_does_not_match(question):
    assert not matched(question, CHEAPER, DEPUTY)


def test_it_matches_without_the_entailment_model():
    assert matched("Is Cedar cheaper than Dogwood?", CHEAPER, entailment=False) == [(CHEAPER, "Cedar", "Dogwood")]


@pytest.mark.slow
def test_a_chinese_rewording_fills_the_slots():
    pattern, chinese = "{A}和{B}哪个更便宜？", partial(matched, pair=choice.MULTILINGUAL)
    assert chinese("基础版比团队版便宜吗", pattern) == [(pattern, "基础版", "团队版")]
    assert not chinese("基础版和团队版是谁开发的", pattern)


@pytest.mark.parametrize(
    "question",
    [
        "sorry, does anyone know who the deputy of the regional support team is",
        "regional support team deputy, who is it",
        "Who acts as deputy for the regional support team?",
    ],
)
def test_a_slot_takes_a_whole_phrase_and_no_politeness(question):
    assert matched(question, CHEAPER, DEPUTY) == [(DEPUTY, "regional support team")]


@pytest.mark.slow
@pytest.mark.parametrize(
    "question", ["劳驾，实时风控平台的域名是啥", "实时风控平台 域名", "想问下实时风控平台用的是哪个域名呀"]
)
def test_a_chinese_slot_takes_a_whole_phrase_and_no_politeness(question):
    pattern = "{A}的域名是什么？"
    assert matched(question, pattern, pair=choice.MULTILINGUAL) == [(pattern, "实时风控平台")]


def test_the_screen_drops_a_distant_pattern_without_a_model():
    question = "Why does the kettle in the shared kitchen trip the fuse when the toaster is on?"
    assert Matcher(question, None, None).shortlist([Candidate(CHEAPER, 1, 0.05), Candidate(DEPUTY, 2, 0.05)]) == []


def test_a_template_with_many_wordings_leaves_room_for_others():
    wordings = [Candidate(f"Is {{A}} cheaper than {{B}}{'?' * count}", 1, 0.8) for count in range(20)]
    other = Candidate(CHEAPER, 2, 0.5)
    assert other in Matcher("Is Cedar cheaper than Dogwood?", None, None).shortlist([*wordings, other])


def test_a_general_pattern_does_not_rule_out_a_specific_one():
    general, specific = "what are the steps to {task}", "How do I renew {A}?"
    assert (specific, "parking permit") in matched("steps to renew my parking permit", general, specific)


@pytest.mark.parametrize("question", ["Hi, is the old Cedar plan cheaper than Dogwood?", "Cedar or Dogwood, which?"])
def test_spans_are_scored_by_the_features_that_are_fitted(question):
    alignment = matcher(question).alignment(DEPUTY, [{"A": "Jane Roe"}])
    scores = {span: score(SPAN_MODEL, span_features(alignment, span, 0)) for span in candidate_spans(alignment)}
    total = np.logaddexp.reduce(list(scores.values()))
    for (span,), features in likeliest_assignments(alignment):
        assert features["spans"] == pytest.approx(scores[span] - total, abs=0.01)


def test_slots_are_the_questions_own_words_and_never_overlap():
    chance = random.Random(0)
    vocabulary = "which is cheaper or the Oslo Rio (old) C++ 2019 , ? 价格 杭州 #1 don't İ vs. 🙂".split()
    for _ in range(150):
        question = " ".join(chance.choices(vocabulary, k=chance.randint(1, 12)))
        if reading := matcher(question).read(CHEAPER):
            assert all(reading.slots.values()) and fill(reading.masked, reading.slots) == question


@pytest.mark.parametrize(
    ("question", "slots", "pattern"),
    [
        ("Is Pro dearer than pro plus?", {"A": "Pro", "B": "Pro Plus"}, "Is {A} dearer than {B}?"),
        ("Is {B} dearer than a?", {"B": "B", "A": "a"}, "Is  {B}  dearer than {A}?"),
        ("基础版比团队版划算吗", {"A": "基础版", "B": "团队版"}, "{A}比{B}划算吗"),
        ("Is Prof dearer than Team?", {"A": "Pro", "B": "Team"}, None),
        ("Solo or Team?", {"A": "Solo", "B": "Team"}, None),
        ("What does it cost?", {}, None),
    ],
)
def test_a_wording_is_its_question_with_every_slot_masked(question, slots, pattern):
    assert masked(question, slots) == pattern
