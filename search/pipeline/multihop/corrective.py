"""Corrective retrieval (Yan et al., 2024): where the evidence is weak, reword the search and try again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from search.core.evidence import Evidence
from search.core.query_terms import QueryTerms
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer import answerability
from search.pipeline.multihop.plan_state import PlanState
from search.pipeline.multihop.spelling import respell
from search.pipeline.resources import Resources
from search.text.sentences import spans
from search.text.terms import content_terms
from search.text.values import is_question

Rewriter = Callable[[PlanState], str]  # blank if it has nothing to offer

_TOP_K = 5  # passages
_MIN_TERMS = 3  # a question with fewer leans on the sentences around it: “How do I speed that up?”
_BETTER = 0.5  # in log-odds
_LEAST = -0.5
_ABOVE = 1.0  # its best passage stands so far above that of the search that failed
_REWORDED = Message(_("Your words found little, so the search was reworded."))


@dataclass(frozen=True)
class Corrector:
    rewriters: Sequence[Rewriter]  # the cheapest first

    def expand(self, state: PlanState) -> Iterator[None]:
        """A rewording stays in the plan only if it finds an answer that is clearly better."""
        question = state.plan.standalone
        if len(state.plan.subqueries) > 1 or answerability.strength(*step_evidence(state, state.first)) == "strong":
            return
        before = answerability.margin(*step_evidence(state, state.first))
        for rewriter in self.rewriters:
            if set(content_terms(text := rewriter(state))) in (set(), set(content_terms(question))):
                continue
            step = state.add(text, "rewrite")
            yield
            if answerability.margin(*step_evidence(state, step)) > max(_LEAST, before + _BETTER):
                state.known[text] = replace(state.search(step), below=-_ABOVE)
                state.notices.append(_REWORDED)
                return
            state.drop(step)
            yield


def step_evidence(state: PlanState, step: str) -> tuple[str, QueryTerms, list[Evidence]]:
    query = state.query(step)
    return query, QueryTerms(state.corpus, query), state.usable(step)[:_TOP_K]


def clean_query(resources: Resources, state: PlanState) -> str:
    """The sentence that asks, without the chat around it, and with slips of the keyboard mended."""
    question = state.plan.standalone
    asking = [text for start, end in spans(question) if is_question(text := question[start:end])]
    alone = len(asking) == 1 and len(content_terms(asking[0])) >= _MIN_TERMS
    # The reranker always runs here, while an encoder on a server can only guess at its tokens.
    return respell(asking[0] if alone else question, state.corpus, resources.reranker().count)
