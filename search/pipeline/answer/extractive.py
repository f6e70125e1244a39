"""Extractive answers: the sources' own best sentences, arranged to be read as prose, with no language model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from search.core.answer import Sentence
from search.core.evidence import Citation, Evidence
from search.core.plan import Plan, Subquery
from search.core.query_terms import QueryTerms
from search.core.question import Question
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer import answerability, summary
from search.pipeline.quotes import Quote, quotes_in
from search.pipeline.resources import Resources
from search.pipeline.titles import subject
from search.text.language import is_chinese
from search.text.terms import terms
from search.text.values import folded

MOST_SENTENCES, MOST_WIDTH = 3, 500
_ROOM_TO_MAKE_SENSE = 150  # beyond the width, for the sentence that a pronoun points into
_SHORTLIST = {"fast": 8, "auto": 8, "deep": 16}
# A score is the log-odds that a sentence holds the answer, fitted on four training splits together.
_MARGIN, _MARGIN_APART = 2.6, 1.2
_OTHER_LANGUAGE, _TITLED = 1.0, 1.5
_VOUCHED = 8.0  # for a passage that the user pinned, raised or called relevant
_WRAPPED = re.compile(r"\s+")


@dataclass(frozen=True)
class _Size:
    sentences: int
    width: int
    margin: float = 0  # added to the usual ones


_SIZES = {"short": _Size(1, MOST_WIDTH), "medium": _Size(MOST_SENTENCES, MOST_WIDTH), "long": _Size(7, 1400, 3.0)}
_STEP_SIZES = {"short": _Size(1, 300), "medium": _Size(2, 300), "long": _Size(3, 600, 3.0)}
_NEEDS_MODEL = Message(_("Tables, translation and instructions need a language model, so they were not applied."))


@dataclass(frozen=True)
class _Candidate:
    quote: Quote
    before: Quote | None  # its neighbours in the same paragraph
    after: Quote | None
    prior: float  # from its passage's score and its own form
    own: float  # coverage of the query terms by it
    around: float  # and by it, the sentence before it and its headings together


@dataclass(frozen=True)
class ExtractiveAnswerer:
    resources: Resources

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Sentence | Message]:
        # "Tell me more" is planned as the last question again, and should not get the same sentences.
        again = (turn.answer for turn in question.history if turn.standalone == plan.standalone != question.text)
        said = " ".join((*again, *(flag.text for flag in question.flags)))
        # The user's order counts: each passage takes the score of its place.
        scores = sorted((item.score for item in evidence), reverse=True)
        evidence = [replace(item, score=score) for item, score in zip(evidence, scores, strict=True)]
        quotes: list[Quote] = []
        absent: list[str] = []
        if summary.is_summary(evidence):
            quotes = self._key_sentences(question, evidence, said)
        elif not (plan.is_chain and (quotes := self._traced(question, plan, evidence, said))):
            for query, own in _parts(plan, evidence):
                if chosen := self._quotes(question, query, own, said, plan.summary):
                    absent += answerability.unmentioned(query, [quote.passage for quote in chosen])
                    absent += answerability.unheard_of(query, QueryTerms(self.resources.corpus, query))
                    quotes += [quote for quote in chosen if quote not in quotes]
        yield from _sentences(quotes, bullets=question.style.format != "prose")
        if absent:
            names = ", ".join(list(dict.fromkeys(absent))[:5])
            yield Message(_("The sources quoted do not mention %(names)s."), {"names": names})
        if quotes and question.style.needs_model:
            yield _NEEDS_MODEL

    def _key_sentences(self, question: Question, evidence: Sequence[Evidence], said: str) -> list[Quote]:
        return summary.key_sentences(self.resources.encoder(), evidence, said, question.style.length)

    def _traced(self, question: Question, plan: Plan, evidence: Sequence[Evidence], said: str) -> list[Quote]:
        """A sentence or two for each step in turn. Nothing, unless a step beyond the question itself is answered."""
        quotes: list[Quote] = []
        reached, size = False, _STEP_SIZES[question.style.length]
        for step in plan.subqueries:
            own = [item for item in evidence if step.id in _answering(item, plan)]
            whole, read = step.text == plan.standalone, _source_of(step, evidence, said)
            if step.kind == "side":
                own = sorted(own, key=lambda item: (not item.vouched, item.subqueries[:1] != (step.id,)))[:2]
            elif whole and any(each.kind == "side" for each in plan.subqueries):  # the sides speak for the rest
                own = [
                    item for item in own if item.vouched or (item is evidence[0] and item.subqueries[:1] == (step.id,))
                ]
            if read and (step.kind == "node" or not (whole or step.kind)):
                chosen = read
            else:
                fresh = own if whole else [replace(item, features=_for_hop(item)) for item in own]
                chosen = self._quotes(question, plan.query(step), fresh, said, size=size) if own else []
            if step.answer:  # the user's word stands, and only a source that agrees is quoted for it
                chosen = [each for each in chosen if folded(step.answer) in folded(each.text)]
            reached = reached or (bool(chosen) and not whole)
            quotes += [each for each in (*chosen, *read) if each not in quotes]
        # Steps that were guessed have lost their way if they never meet a name of the question.
        if not reached or (not plan.edited and answerability.unmentioned(plan.standalone, [q.passage for q in quotes])):
            return []
        path = [step.found.passage for step in plan.subqueries if step.found]
        quotes.sort(key=lambda each: path.index(each.passage.id) if each.passage.id in path else len(path))
        return _in_reading_order(list(dict.fromkeys((*quotes, *_introductions(quotes)))))

    def _quotes(
        self,
        question: Question,
        query: str,
        evidence: Sequence[Evidence],
        said: str,
        summary: bool = False,
        size: _Size | None = None,
    ) -> list[Quote]:
        wording, size = QueryTerms(self.resources.corpus, query), size or _SIZES[question.style.length]
        pinned = [item.passage.id for item in evidence if item.pinned]
        fresh = (each for each in _candidates(query, wording, evidence) if not each.quote.is_in(said))
        merits = {each: each.prior + 4 * each.own + 3.5 * each.around for each in fresh}
        ranked = sorted(merits, key=lambda each: -merits[each])
        shortlist = ranked[: max(_SHORTLIST[question.depth], 2 * size.sentences)] + _best_of_each(ranked, pinned)
        merits = {each: merits[each] for each in shortlist}
        logits: dict[int, float] = {}
        if question.depth != "fast" and self.resources.reranker().reads(query):
            scores = self.resources.reranker().scores(query, [each.quote.text for each in merits]).tolist()
            merits = _rescored(dict(zip(merits, scores, strict=True)))
            for each, logit in zip(merits, scores, strict=True):
                logits[each.quote.passage.id] = max(logit, logits.get(each.quote.passage.id, logit))
        vouched = any(item.vouched for item in evidence)
        if not (merits and (vouched or answerability.margin(query, wording, evidence, logits) > 0)):
            return []
        return self._key_sentences(question, evidence, said) if summary else _chosen(merits, said, size, pinned)


def _parts(plan: Plan, evidence: Sequence[Evidence]) -> Iterator[tuple[str, Sequence[Evidence]]]:
    """What to answer, and from what. Each search of a plan that the user made is answered in turn."""
    if not plan.edited:
        yield next((step.text for step in plan.subqueries if step.kind == "rewrite"), plan.standalone), evidence
        return
    for step in plan.subqueries:
        if own := [item for item in evidence if step.id in _answering(item, plan)]:
            yield plan.query(step), own


def _answering(item: Evidence, plan: Plan) -> Sequence[str]:
    """One that the user vouched for outweighs all others, so it answers only the search that it suits best."""
    return (item.subqueries or [plan.subqueries[0].id])[: 1 if item.vouched else None]


def _source_of(step: Subquery, evidence: Sequence[Evidence], said: str) -> list[Quote]:
    """The sentence that the step's answer was read from, if it is still to be used."""
    found = step.found
    quotes = (
        each for item in evidence if found and item.passage.id == found.passage for each in quotes_in(item.passage)
    )
    return [each for each in quotes if found and each.text == found.quote and not each.is_in(said)][:1]


def _introductions(quotes: Sequence[Quote]) -> Iterator[Quote]:
    """Beside other documents' sentences, “it” and “the project” need the sentence that names their own subject."""
    for passage in dict.fromkeys(quote.passage for quote in quotes):
        name = folded(subject(passage))
        if name.strip() and not any(name in folded(each.text) for each in quotes if each.passage == passage):
            yield from [each for each in quotes_in(passage) if each.whole and name in folded(each.text)][:1]


def _for_hop(item: Evidence) -> dict[str, float]:
    """A passage that a hop led to has the logit that it got then."""
    return (
        {"reranker": item.features["hop"], "lead": item.features["link"]} if "hop" in item.features else item.features
    )


def _best_of_each(ranked: Sequence[_Candidate], passages: Sequence[int]) -> list[_Candidate]:
    best = {each.quote.passage.id: each for each in reversed(ranked)}
    return [best[pk] for pk in passages if pk in best]


def _candidates(query: str, wording: QueryTerms, evidence: Sequence[Evidence]) -> Iterator[_Candidate]:
    best, chinese = max(item.score for item in evidence), is_chinese(query)
    for item in evidence:
        quotes, title = quotes_in(item.passage), item.passage.title
        headings = [quote.text for quote in quotes if quote.kind == "heading"]
        prior = 1.4 * (item.score - best) - (_OTHER_LANGUAGE if chinese != is_chinese(item.passage.text) else 0)
        prior += _VOUCHED if item.vouched else 0
        for at, quote in enumerate(quotes):
            before = quotes[at - 1] if at and quote.follows(quotes[at - 1]) else None
            after = quotes[at + 1] if at + 1 < len(quotes) and quotes[at + 1].follows(quote) else None
            own = wording.coverage(quote.text)
            # All of a document is about its title, so to name it again is no sign of holding the answer.
            titled = own + wording.coverage(title) - wording.coverage(quote.text, title)
            lead_in = quotes[at - 1].text if at and quote.kind != "row" else ""
            around = wording.coverage(quote.text, lead_in, item.passage.context, *headings)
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
    penalties = ((2.0, quote.width < 12), (1.0, not quote.whole), (1.5, quote.text.endswith(("?", "？"))))
    return sum(penalty for penalty, applies in penalties if applies)


def _chosen(merits: dict[_Candidate, float], said: str, size: _Size, pinned: Sequence[int]) -> list[Quote]:
    """Each pinned passage gets a sentence, whatever the size."""
    best, *others = ranked = sorted(merits, key=lambda each: -merits[each])
    chosen = list(dict.fromkeys(each.quote for each in (best, *_best_of_each(ranked, pinned))))

    def add(*quotes: Quote | None, room: int = size.width, most: int = size.sentences) -> None:
        """All of them or none."""
        new = [quote for quote in quotes if quote and quote not in chosen and not quote.is_in(said)]
        fits = sum(quote.width + 1 for quote in (*chosen, *new)) <= room
        if fits and len(chosen) + len(new) <= most and not any(_repeats(quote, chosen) for quote in new):
            chosen.extend(new)

    if best.quote.leans_back:
        add(best.before, room=size.width + _ROOM_TO_MAKE_SENSE, most=max(2, size.sentences))
    elif best.quote.leads_on:
        add(best.after, most=max(2, size.sentences))
    for other in others:
        # Another row or another document is more often about something else than the next sentence is.
        apart = other.quote.kind == "row" or other.quote.passage.document != best.quote.passage.document
        if other.quote.whole and merits[other] > merits[best] - size.margin - (_MARGIN_APART if apart else _MARGIN):
            add(other.quote, other.before if other.quote.leans_back else None)
    if best.after and best.after.leans_back and best.after.whole:
        add(best.after)
    for context in (best.after, best.before):
        if (len(chosen) == 1 or size.margin) and best.quote.kind == "text" and context and context.whole:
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


def _sentences(quotes: Sequence[Quote], bullets: bool) -> Iterator[Sentence]:
    for at, quote in enumerate(quotes):
        last = quotes[at - 1]
        if bullets:
            gap = "\n- "
        elif not at:
            gap = ""
        elif last.is_sentence and quote.kind == last.kind == "text":
            gap = "" if last.text[-1] in "。！？" else " "
        else:
            gap = "\n"
        text = quote.text if quote.kind == "code" else _WRAPPED.sub(" ", quote.text)
        yield Sentence(text, "source", (Citation(quote.passage.id, quote.text),), gap)
