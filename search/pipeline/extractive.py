"""Answers with no language model: the sources' own best sentences, arranged to be read as prose."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline import overview, sufficiency
from search.pipeline.quotes import Quote, quotes_in
from search.pipeline.resources import Resources
from search.pipeline.types import Citation, Evidence, Plan, Question, Sentence
from search.pipeline.wording import Wording
from search.text.language import is_chinese
from search.text.terms import terms

MOST_SENTENCES, MOST_WIDTH = 3, 500
_MOST_WIDTH_TO_MAKE_SENSE = 650
_SHORTLIST = {"fast": 8, "auto": 8, "deep": 16}
# Merit is in log-odds that a sentence holds the answer, fitted on four training splits together.
_MARGIN, _MARGIN_APART = 2.6, 1.2
_OTHER_LANGUAGE, _TITLED = 1.0, 1.5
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

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Sentence | Message]:
        query, encoder = plan.standalone, self.resources.encoder()
        # "Tell me more" is planned as the last question again, and should not get the same sentences.
        said = " ".join(turn.answer for turn in question.history if turn.standalone == query != question.text)
        if overview.is_whole(evidence):
            yield from _sentences(overview.key_sentences(encoder, evidence, said))
            return
        wording = Wording(self.resources.corpus, query)
        fresh = (each for each in _candidates(query, wording, evidence) if not each.quote.is_in(said))
        merits = {each: each.prior + 4 * each.own + 3.5 * each.around for each in fresh}
        merits = dict(sorted(merits.items(), key=lambda item: -item[1])[: _SHORTLIST[question.depth]])
        logits: dict[int, float] = {}
        if question.depth != "fast" and self.resources.reranker().reads(query):
            scores = self.resources.reranker().scores(query, [each.quote.text for each in merits]).tolist()
            merits = _rescored(dict(zip(merits, scores, strict=True)))
            for each, logit in zip(merits, scores, strict=True):
                logits[each.quote.passage.id] = max(logit, logits.get(each.quote.passage.id, logit))
        if not (merits and sufficiency.answers(query, wording, evidence, logits)):
            return
        quotes = overview.key_sentences(encoder, evidence, said) if plan.summary else _chosen(merits, said)
        yield from _sentences(quotes)
        if absent := sufficiency.unmentioned(query, [quote.passage for quote in quotes]):
            yield Message(_("The sources quoted do not mention %(names)s."), {"names": ", ".join(absent[:5])})


def _candidates(query: str, wording: Wording, evidence: Sequence[Evidence]) -> Iterator[_Candidate]:
    best, chinese = max(item.score for item in evidence), is_chinese(query)
    for item in evidence:
        quotes, title = quotes_in(item.passage), item.passage.title
        headings = [quote.text for quote in quotes if quote.kind == "heading"]
        prior = 1.4 * (item.score - best) - _OTHER_LANGUAGE * (chinese != is_chinese(item.passage.text))
        for at, quote in enumerate(quotes):
            before = quotes[at - 1] if at and quote.follows(quotes[at - 1]) else None
            after = quotes[at + 1] if at + 1 < len(quotes) and quotes[at + 1].follows(quote) else None
            own = wording.covered(quote.text)
            # All of a document is about its title, so to name it again is no sign of holding the answer.
            titled = own + wording.covered(title) - wording.covered(quote.text, title)
            lead_in = quotes[at - 1].text if at and quote.kind != "row" else ""
            around = wording.covered(quote.text, lead_in, item.passage.context, *headings)
            yield _Candidate(quote, before, after, prior - _flaws(quote) - _TITLED * titled, own, around)


def _rescored(logits: dict[_Candidate, float]) -> dict[_Candidate, float]:
    """The cross-encoder cannot know what "it" is, so a sentence that leans back shares the one before's logit."""
    by_quote = {each.quote: logit for each, logit in logits.items()}
    merits = {}
    for each, logit in logits.items():
        if each.before and each.quote.leans_back:
            logit = max(logit, (logit + by_quote.get(each.before, logit)) / 2)
        merits[each] = each.prior + 0.37 * logit + 2 * each.around
    return merits


def _flaws(quote: Quote) -> float:
    """A heading or a question repeats the question's words without answering it."""
    if quote.kind == "heading" or quote.text.strip(" .") == quote.passage.title.strip(" ."):
        return 7.0
    return 2.0 * (quote.width < 12) + 1.0 * (not quote.whole) + 1.5 * quote.text.endswith(("?", "？"))


def _chosen(merits: dict[_Candidate, float], said: str) -> list[Quote]:
    best, *others = sorted(merits, key=lambda each: -merits[each])
    chosen = [best.quote]

    def add(*quotes: Quote | None, room: int = MOST_WIDTH) -> None:
        """All of them or none."""
        new = [quote for quote in quotes if quote and quote not in chosen and not quote.is_in(said)]
        fits = sum(quote.width + 1 for quote in (*chosen, *new)) <= room
        if fits and len(chosen) + len(new) <= MOST_SENTENCES and not any(_repeats(quote, chosen) for quote in new):
            chosen.extend(new)

    if best.quote.leans_back:
        add(best.before, room=_MOST_WIDTH_TO_MAKE_SENSE)
    elif best.quote.leads_on:
        add(best.after)
    for other in others:
        # Another row or another document is more often about something else than the next sentence is.
        apart = other.quote.kind == "row" or other.quote.passage.document != best.quote.passage.document
        if other.quote.whole and merits[other] > merits[best] - (_MARGIN_APART if apart else _MARGIN):
            add(other.quote, other.before if other.quote.leans_back else None)
    if best.after and best.after.leans_back and best.after.whole:
        add(best.after)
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
