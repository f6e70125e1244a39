"""Whether a question asks for another line of the section that a fix answers from."""

import numpy as np

from search.core.passage import Passage
from search.inference.cache import Scorer
from search.pipeline.quotes import quotes_in
from search.text.terms import content_terms, dice

_RELEVANT = 0.0  # the reranker's logit, from which a line answers a question
_LONGER_LEAD = 2.0  # logits


def another_line_answers(reranker: Scorer, question: str, wording: str, answer: str, section: list[Passage]) -> bool:
    """Whether one suits the question better than the fix does, and by more than it did for the fix's wording."""
    own, others = _own_and_other_lines(wording, answer, section)
    if not (others and reranker.reads(question)):
        return False
    to_question = np.array(reranker.scores(question, others))
    lead = to_question - max(reranker.scores(question, [answer, *own]))
    rivals = np.flatnonzero((to_question > _RELEVANT) & (lead > 0))
    if not rivals.size:
        return False
    to_wording = np.array(reranker.scores(wording, [others[at] for at in rivals]))
    known_lead = to_wording - max(reranker.scores(wording, [answer, *own]))
    return bool((lead[rivals] - known_lead > _LONGER_LEAD).any())


def _own_and_other_lines(wording: str, answer: str, section: list[Passage]) -> tuple[list[str], list[str]]:
    """A written answer stands for the line that is most like it, which it may restate or correct."""
    lines = [quote for passage in section for quote in quotes_in(passage) if quote.whole and not quote.is_lead_in]
    terms, flowed = set(content_terms(f"{wording}\n{answer}")), " ".join(answer.split())
    likest = max(lines, key=lambda line: dice(terms, set(content_terms(line.text))), default=None)
    own = [line.text for line in lines if line is likest or line.is_in(flowed)]
    return own, [line.text for line in lines if line.text not in own]
