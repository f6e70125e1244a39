"""Whether a question asks for another line of the section that a fix answers from."""

import numpy as np

from search.core.passage import Passage
from search.inference.cache import Scorer
from search.pipeline.quotes import quotes_in
from search.text.numbers import stated_numbers
from search.text.terms import content_terms, dice

_RELEVANT = 0.0  # the reranker's logit, from which a line answers a question
_LONGER_LEAD = 2.0  # logits
_NEAR_COPY = 0.7  # of their terms


def another_line_answers(reranker: Scorer, question: str, wording: str, answer: str, section: list[Passage]) -> bool:
    """Whether one suits the question better than the fix does, and by more than it did for the fix's wording.

    An answer that restates no line may be correcting any of them, so it gives way to none.
    """
    quotes = (quote for passage in section for quote in quotes_in(passage))
    lines = [quote.text for quote in quotes if quote.kind != "heading" and not quote.is_lead_in]
    own = _own_lines(answer, lines)
    others = [line for line in lines if line not in own]
    if not (own and others and reranker.reads(question)):
        return False
    to_question = np.array(reranker.scores(question, others))
    lead = to_question - max(reranker.scores(question, [answer, *own]))
    rivals = np.flatnonzero((to_question > _RELEVANT) & (lead > 0))
    if not rivals.size:
        return False
    to_wording = np.array(reranker.scores(wording, [others[at] for at in rivals]))
    known_lead = to_wording - max(reranker.scores(wording, [answer, *own]))
    return bool((lead[rivals] - known_lead > _LONGER_LEAD).any())


def _own_lines(answer: str, lines: list[str]) -> list[str]:
    """Those that it restates, and those that repeat a number which it has changed."""
    restated = [line for line in lines if _restates(answer, line)]
    changed = stated_numbers("\n".join(restated)) - stated_numbers(answer)
    return [line for line in lines if line in restated or changed & stated_numbers(line)]


def _restates(answer: str, line: str) -> bool:
    """As a quote does, or a near copy, or other words with the same numbers."""
    answer, line = " ".join(answer.split()), " ".join(line.split())
    if line in answer or answer in line:
        return True
    numbers = stated_numbers(answer)
    is_near_copy = dice(set(content_terms(answer)), set(content_terms(line))) >= _NEAR_COPY
    return is_near_copy or bool(numbers and numbers <= stated_numbers(line))
