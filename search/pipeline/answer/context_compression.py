"""Context compression (Yan et al., 2024): from weak evidence, a language model gets only the useful sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from search.core.evidence import Evidence
from search.core.glossary import score_pairs
from search.core.plan import Plan
from search.core.protocols import Answerer, Output
from search.core.query_terms import QueryTerms
from search.core.question import Question
from search.pipeline.answer import answerability, summary
from search.pipeline.quotes import quotes_in
from search.pipeline.resources import Resources

_MAX_SENTENCES = 40  # sentences
_MAX_LOGIT_GAP = 6.0  # logits below the best sentence's, at most


@dataclass(frozen=True)
class ContextCompression:
    answerer: Answerer
    resources: Resources

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Output]:
        query = self.resources.glossary.for_evidence(plan.standalone, evidence)
        simple = len(plan.subqueries) == 1 and not (plan.summary or plan.edited or summary.is_summary(evidence))
        reads = simple and question.depth != "fast" and self.resources.reranker().reads(query)
        if reads and answerability.strength(query, QueryTerms(self.resources.corpus, query), evidence) == "weak":
            evidence = self._compress(plan.standalone, evidence)
        return self.answerer.answer(question, plan, evidence)

    def _compress(self, query: str, evidence: Sequence[Evidence]) -> list[Evidence]:
        """One stretch of each passage, so that any quote from it is exact. What the user chose stays whole."""
        quotes = [quote for item in evidence for quote in quotes_in(item.passage)][:_MAX_SENTENCES]
        queries = [self.resources.glossary.worded_for(query, [quote.text, quote.passage.indexed]) for quote in quotes]
        logits = score_pairs(self.resources.reranker().scores, queries, [quote.text for quote in quotes])
        least = max(logits, default=0) - _MAX_LOGIT_GAP
        useful = {quote for quote, logit in zip(quotes, logits, strict=True) if logit >= least}
        compressed = []
        for item in evidence:
            own = quotes_in(item.passage)
            places = [at for at, quote in enumerate(own) if quote in useful or quote not in quotes]
            if item.vouched or item.grade:
                compressed.append(item)
            elif places:
                first, last = own[max(0, places[0] - 1)], own[min(len(own) - 1, places[-1] + 1)]
                excerpt = replace(item.passage, text=item.passage.text[first.start : last.end], parts=())
                compressed.append(replace(item, passage=excerpt))
        return compressed
