"""Synthetic queries: made from a collection's own text, each with the passage that it came from as its answer."""

import random

from feedback.memory.similarity import key_of
from feedback.training.dataset import Judgments, TrainingQuery
from search.core.corpus import Corpus
from search.pipeline.quotes import quotes_in
from search.text.language import is_chinese

FOR_THE_GATE = 60  # the first ones, which no night learns from
_WORDS, _KEPT = 14, 0.75


def questions(corpus: Corpus, count: int, skipped: int = 0) -> list[TrainingQuery]:
    """A stretch of a sentence with a quarter of its words left out. Always the same ones for the same text."""
    made = {}
    for passage in corpus.passages(corpus.sample(skipped + count)[skipped:]):
        chance = random.Random(passage.text)
        if sentences := [quote.text for quote in quotes_in(passage) if quote.width >= 40]:
            sentence = chance.choice(sentences)
            chinese = is_chinese(sentence)
            words = [sentence[at : at + 2] for at in range(0, len(sentence), 2)] if chinese else sentence.split()
            start = chance.randrange(max(1, len(words) - _WORDS))
            text = ("" if chinese else " ").join(w for w in words[start : start + _WORDS] if chance.random() < _KEPT)
            if key := key_of(text):
                made[key] = answered_by(key, text, passage.id)
    return list(made.values())


def answered_by(key: str, text: str, passage: int) -> TrainingQuery:
    return TrainingQuery(key, text, [Judgments("judged", {passage: 1.0}, 1.0, (), {passage: 0})])
