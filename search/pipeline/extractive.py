"""Answers with no language model: the sources' own best sentences, arranged to be read as prose."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from search.pipeline import overview, sufficiency
from search.pipeline.quotes import Quote, quotes_in
from search.pipeline.resources import Resources
from search.pipeline.types import Citation, Evidence, Plan, Question, Sentence
from search.pipeline.wording import Wording
from search.text.language import is_chinese
from search.text.terms import terms

MOST_SENTENCES, MOST_WIDTH = 3, 500
_SHORTLIST = {"fast": 8, "auto": 8, "deep": 16}
# Merit is in log-odds that a sentence holds the answer, fitted on four training splits together.
_MARGIN, _ROW_MARGIN = 2.0, 1.0
_OTHER_LANGUAGE, _ASKS_BACK, _SCRAP = 1.0, 1.5, 2.0
_WRAPPED = re.compile(r"\s+")


@dataclass(frozen=True)
class _Candidate:
    quote: Quote
    before: Quote | None  # its neighbours in the same paragraph
    after: Quote | None
    prior: float  # from its passage's score and its own form
    own: float  # share of the question's wording in it
    around: float  # and in it, the sentence before it and its headings together


@dataclass(frozen=True)
class ExtractiveAnswerer:
    resources: Resources

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Sentence]:
        query = plan.standalone
        if plan.summary and not evidence[0].signals:  # a whole document, not the result of a search
            yield from _sentences(overview.key_sentences(self.resources.encoder(), evidence))
            return
        wording = Wording(self.resources.corpus, query)
        merits = {each: each.prior + 4 * each.own + 3.5 * each.around for each in _candidates(query, wording, evidence)}
        shortlist = sorted(merits, key=lambda each: -merits[each])[: _SHORTLIST[question.depth]]
        best_logit = None
        if shortlist and question.depth != "fast" and self.resources.reranker().reads(query):
            logits = self.resources.reranker().scores(query, [each.quote.text for each in shortlist]).tolist()
            merits = {
                each: each.prior + 0.37 * logit + 2 * each.around for each, logit in zip(shortlist, logits, strict=True)
            }
            best_logit = max(logits)
        if not (shortlist and sufficiency.answers(query, wording, evidence, best_logit)):
            return
        if plan.summary:
            yield from _sentences(overview.key_sentences(self.resources.encoder(), evidence))
        else:
            yield from _sentences(_chosen({each: merits[each] for each in shortlist}))


def _candidates(query: str, wording: Wording, evidence: Sequence[Evidence]) -> Iterator[_Candidate]:
    best, chinese = max(item.score for item in evidence), is_chinese(query)
    for item in evidence:
        quotes = quotes_in(item.passage)
        headings = [quote.text for quote in quotes if quote.kind == "heading"]
        prior = 1.4 * (item.score - best) - _OTHER_LANGUAGE * (chinese != is_chinese(item.passage.text))
        for at, quote in enumerate(quotes):
            before = quotes[at - 1] if at and quote.follows(quotes[at - 1]) else None
            after = quotes[at + 1] if at + 1 < len(quotes) and quotes[at + 1].follows(quote) else None
            # A heading or a question repeats the question's words without answering it.
            scrap = quote.kind == "heading" or quote.text.strip(" .") == item.passage.title.strip(" .")
            form = (
                _SCRAP * 3 * scrap
                + _SCRAP * (quote.width < 20)
                + (not quote.whole)
                + _ASKS_BACK * quote.text.endswith(("?", "？"))
            )
            lead_in = quotes[at - 1].text if at and quote.kind != "row" else ""
            around = wording.covered(quote.text, lead_in, item.passage.context, *headings)
            yield _Candidate(quote, before, after, prior - form, wording.covered(quote.text), around)


def _chosen(merits: dict[_Candidate, float]) -> list[Quote]:
    best, *others = sorted(merits, key=lambda each: -merits[each])
    chosen = [best.quote]

    def add(*quotes: Quote | None) -> None:
        """All of them or none."""
        new = [quote for quote in quotes if quote and quote not in chosen]
        fits = sum(quote.width + 1 for quote in (*chosen, *new)) <= MOST_WIDTH
        if fits and len(chosen) + len(new) <= MOST_SENTENCES and not any(_repeats(quote, chosen) for quote in new):
            chosen.extend(new)

    if best.quote.leans_back:
        add(best.before)
    elif best.quote.leads_on:
        add(best.after)
    for other in others:
        if merits[other] > merits[best] - (_ROW_MARGIN if other.quote.kind == "row" else _MARGIN) and other.quote.whole:
            add(other.quote, other.before if other.quote.leans_back else None)
    for context in (best.after, best.before):
        if len(chosen) == 1 and best.quote.kind == "text" and context and context.whole:
            add(context)
    return _in_reading_order(chosen)


def _repeats(quote: Quote, chosen: Sequence[Quote]) -> bool:
    """Rows of one table are much alike and still each worth showing; sentences that are so alike are not."""
    own = set(terms(quote.text))
    likeness = max(len(own & set(terms(other.text))) / max(1, len(own)) for other in chosen)
    return likeness > (0.99 if quote.kind == "row" else 0.85)


def _in_reading_order(chosen: Sequence[Quote]) -> list[Quote]:
    """The best sentence's passage comes first. Within a passage, sentences keep the author's order."""
    passages = list(dict.fromkeys(quote.passage.id for quote in chosen))
    return sorted(chosen, key=lambda quote: (passages.index(quote.passage.id), quote.start))


def _sentences(quotes: Sequence[Quote]) -> Iterator[Sentence]:
    for at, quote in enumerate(quotes):
        last = quotes[at - 1]
        if not at:
            gap = ""
        elif last.is_sentence and quote.kind == last.kind == "text":
            gap = "" if last.text[-1] in "。！？" else " "
        else:
            gap = "\n"
        text = quote.text if quote.kind == "code" else _WRAPPED.sub(" ", quote.text)
        yield Sentence(text, "source", (Citation(quote.passage.id, quote.text),), gap)
