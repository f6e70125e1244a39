"""Corrective retrieval (Yan et al., 2024): after a slip or weak evidence, search again in other words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from search.core.evidence import Evidence
from search.core.query_terms import QueryTerms
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer import answerability
from search.pipeline.multihop.plan_state import PlanState
from search.pipeline.multihop.spelling import respell
from search.pipeline.resources import Resources
from search.text.terms import content_terms

Rewriter = Callable[[PlanState], str]  # blank if it has nothing to offer

_TOP_K = 5  # passages
_BETTER = 0.5  # in log-odds
_LEAST = -1.5
_ABOVE = 1.0  # its best passage stands so far above that of the search that failed
_REWORDED = Message(_("Your words found little, so the search was reworded."))


@dataclass(frozen=True)
class Corrector:
    resources: Resources
    rewriter: Rewriter | None

    def expand(self, state: PlanState) -> Iterator[None]:
        """A rewording stays in the plan only if it finds an answer that is clearly better."""
        question = state.plan.standalone
        if len(state.plan.subqueries) > 1:
            return
        before = answerability.margin(*step_evidence(state, state.first))
        for text in self._rewordings(state):
            if set(content_terms(text)) in (set(), set(content_terms(question))):
                continue
            step = state.add(text, "rewrite")
            yield
            if answerability.margin(*step_evidence(state, step)) > max(_LEAST, before + _BETTER):
                state.known[text] = replace(state.search(step), below=-_ABOVE)
                state.notices.append(_REWORDED)
                return
            state.drop(step)
            yield

    def _rewordings(self, state: PlanState) -> Iterator[str]:
        """The cheapest first. The reranker counts the tokens, since an encoder on a server can only guess at them."""
        yield respell(state.plan.standalone, state.corpus, self.resources.reranker().count, state.glossary)
        if self.rewriter and answerability.strength(*step_evidence(state, state.first)) != "strong":
            yield self.rewriter(state)


def step_evidence(state: PlanState, step: str) -> tuple[str, QueryTerms, list[Evidence]]:
    evidence = state.usable(step)[:_TOP_K]
    query = state.glossary.for_evidence(state.query(step), evidence)
    return query, QueryTerms(state.corpus, query), evidence
