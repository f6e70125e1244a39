"""The planner that needs no language model: the user's own words, after the earlier questions if it follows them up.

Nothing is rewritten. The search weighs the new words and their context together: see `retrieve/conversation.py`.
"""

import math
import re
from dataclasses import dataclass, replace

from search.core.conversation import run_together, with_context
from search.core.plan import Plan
from search.core.query_terms import QueryTerms
from search.core.question import Question, Turn
from search.inference.chat.tokens import estimate, truncate
from search.inference.encoder import Unavailable
from search.pipeline.answer import summary
from search.pipeline.resources import Resources
from search.pipeline.weights import Instance
from search.text.language import width

FOLLOWS = 0.4  # below even odds, since a new subject survives its context and a follow-up is lost without
_CONTEXT_TOKENS = 96
_NEAREST = 3  # passages that stand for the last question's subject
_MORE = re.compile(
    r"(?:(?:can you |please )?(?:tell me|say|explain|give me) )?"
    r"(?:more(?: details?)?|go on|continue|(?:anything|what) else)"
    r"(?: about (?:it|that|this|them))?(?:,? please)?\W*"
    r"|请?(?:继续|还有[吗呢]|更多|再?(?:详细|多|展开)[说讲一点些]+)\W*",
    re.IGNORECASE,
)
_PRONOUN = re.compile(
    r"\b(?:its?|they|them|their|he|him|his|she|her|this|that|these|those)\b|(?<!其)[他她它]|[这這那该該]", re.IGNORECASE
)
_CONNECTIVE = re.compile(
    r"\A\W*(?:and|but|so|then|also|ok|okay|(?:what|how) about|what if)\b|\A\W*(?:那|还有|然后)|呢\W*\Z", re.IGNORECASE
)


@dataclass(frozen=True)
class ConversationPlanner:
    resources: Resources

    def plan(self, question: Question) -> Plan:
        text, is_summary = question.text, summary.is_request(question.text)
        if is_summary or not question.history:
            return Plan.from_texts(text, [text], summary=is_summary)
        last = question.history[-1]
        if text == last.question or _MORE.fullmatch(text):
            again = Plan.from_texts(last.standalone, [last.standalone], summary.is_request(last.standalone))
            return replace(again, more=bool(_MORE.fullmatch(text)))
        if self.follows_up(question).probability < FOLLOWS:
            return Plan.from_texts(text, [text])
        return follow_up_plan(text, last)

    def follows_up(self, question: Question) -> Instance:
        """Whether the question goes on from the last turn, or has a subject of its own."""
        expand, corpus, last = self.resources.expand, self.resources.corpus, question.history[-1]
        text, last = (
            expand(question.text),
            replace(last, standalone=expand(last.standalone), answer=expand(last.answer)),
        )
        query_terms = QueryTerms(corpus, text)
        features = {
            "bias": 1,
            "length": math.log(10 + width(text)),
            "pronoun": bool(_PRONOUN.search(text)),
            "connective": bool(_CONNECTIVE.search(text)),
            "shared_terms": query_terms.coverage(last.standalone, last.answer),
        }
        if not self.resources.encoder().reads(text):
            return Instance("follow_up/lexical", features)
        try:
            return Instance("follow_up/dense", features | self._by_meaning(replace(question, text=text), last))
        except Unavailable:
            return Instance("follow_up/lexical", features)

    def _by_meaning(self, question: Question, last: Turn) -> dict[str, float]:
        """A follow-up is about as near to the last question's passages as to any."""
        corpus, similarity = self.resources.corpus, self.resources.calibration.similarity
        vector, earlier = self.resources.vector(question.text), self.resources.vector(run_together(last.standalone))
        anywhere = corpus.nearest(vector, question.filters, 1)
        in_context = corpus.similarities(vector, list(corpus.nearest(earlier, question.filters, _NEAREST)))
        return {
            "to_last_question": similarity(float(vector @ earlier)),
            "to_any_passage": max(map(similarity, anywhere.values()), default=0),
            "to_last_passages": max(map(similarity, in_context.values()), default=0),
        }


def follow_up_plan(text: str, last: Turn) -> Plan:
    """A long thread keeps its first words, which named the subject, and its last question."""
    context = run_together(last.standalone)
    if estimate(context) > _CONTEXT_TOKENS:
        opening = truncate(context.removesuffix(last.question).strip(), _CONTEXT_TOKENS // 3)
        context = f"{opening} {truncate(last.question, _CONTEXT_TOKENS // 2)}".strip()
    standalone = with_context(context, text)
    return Plan.from_texts(standalone, [standalone])
