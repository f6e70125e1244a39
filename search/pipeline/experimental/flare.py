"""FLARE (Jiang et al., 2023): search for a sentence that the model was unsure of, and write again with the finds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from search.core.answer import Restart, Sentence
from search.core.evidence import Evidence
from search.core.plan import Plan
from search.core.protocols import Output
from search.core.question import Question
from search.inference.chat.model import Token
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.pipeline.answer.llm.answerer import ModelAnswerer
from search.pipeline.experimental.lookup import LookedUp, LookUp
from search.text.content_words import content_words
from search.text.language import UNSPACED
from search.text.sentences import spans

MOST_LOOKUPS = 2
UNSURE = 0.4  # the probability of a token
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+\s?")
_CITATION = re.compile(r"\[[\d, ]*\]?")
_NO_ODDS = Message(
    _("The language model's server gives no token probabilities, so only unsupported sentences were looked up.")
)


@dataclass(frozen=True)
class Flare:
    writer: ModelAnswerer
    look_up: LookUp

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Output]:
        tried: set[str] = set()
        while True:
            tokens: list[Token] = []
            sentences, failure = [], None
            try:
                for output in self.writer.answer(question, plan, evidence, tokens):
                    if isinstance(output, Sentence):
                        sentences.append(output)
                    yield output
            except Problem as problem:  # a draft that nothing supports may still show what to look for
                failure = problem
            unsupported = [sentence.text for sentence in sentences if sentence.unsupported]
            doubts = _masked_queries(tokens) if tokens else unsupported
            query = next((doubt for doubt in doubts if doubt not in tried and len(content_words(doubt)) > 1), "")
            if not query or len(tried) >= MOST_LOOKUPS:
                break
            lookup = LookedUp(*self.look_up(query, question, evidence))
            if not lookup.evidence:
                break
            tried.add(query)
            evidence = [*evidence, *lookup.evidence]
            yield Restart()
            yield lookup
        if failure:
            raise failure
        if sentences and not tokens:
            yield _NO_ODDS


def _masked_queries(tokens: Sequence[Token]) -> list[str]:
    """Each sentence with an unlikely word, less such words: they may be wrong, and would mislead the search."""
    text, chances = (
        "".join(token.text for token in tokens),
        [token.probability for token in tokens for _char in token.text],
    )
    text = _CITATION.sub(lambda mark: " " * len(mark[0]), text)
    doubts = []
    for start, end in spans(text):
        words = [
            (word[0], min(chances[word.start() : word.start() + len(word[0].strip())]))
            for word in _WORD.finditer(text, start, end)
        ]
        if any(chance < UNSURE and content_words(word) for word, chance in words):
            doubts.append(" ".join("".join(word if chance >= UNSURE else " " for word, chance in words).split()))
    return doubts
