from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from search.pipeline import overview
from search.pipeline.quotes import quotes_in
from search.pipeline.resources import Resources
from search.pipeline.types import Citation, Evidence, Plan, Question, Sentence


@dataclass(frozen=True)
class ExtractiveAnswerer:
    resources: Resources

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Sentence]:
        if plan.summary:
            chosen = overview.key_sentences(self.resources.encoder(), evidence)
        else:
            quotes = [quote for item in evidence[:2] for quote in quotes_in(item.passage)]
            scores = self.resources.reranker().scores(plan.standalone, [quote.text for quote in quotes])
            chosen = [quotes[at] for at in (-scores).argsort()[:2] if scores[at] > -5]
        for quote in chosen:
            yield Sentence(quote.text, "source", (Citation(quote.passage.id, quote.text),))
