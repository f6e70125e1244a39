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
from search.text.values import fold_text

MAX_SENTENCES, MOST_WIDTH = 3, 500
_ANTECEDENT_WIDTH = 150  # beyond the width, for the sentence that a pronoun points into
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


_SIZES = {"short": _Size(1, MOST_WIDTH), "medium": _Size(MAX_SENTENCES, MOST_WIDTH), "long": _Size(7, 1400, 3.0)}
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
        elif not (plan.is_chain and (quotes := self._multihop_quotes(question, plan, evidence, said))):
            for query, own in _parts(plan, evidence):
                if chosen := self._quotes(question, query, own, said, plan.summary):
                    absent += answerability.missing_entities(query, [quote.passage for quote in chosen])
                    absent += answerability.unknown_modifiers(query, QueryTerms(self.resources.corpus, query))
                    quotes += [quote for quote in chosen if quote not in quotes]
        yield from _sentences(quotes, bullets=question.style.format != "prose")
        if absent:
            names = ", ".join(list(dict.fromkeys(absent))[:5])
            yield Message(_("The sources quoted do not mention %(names)s."), {"names": names})
        if quotes and question.style.needs_model:
            yield _NEEDS_MODEL

    def _key_sentences(self, question: Question, evidence: Sequence[Evidence], said: str) -> list[Quote]:
        return summary.key_sentences(self.resources.encoder(), evidence, said, question.style.length)

    def _multihop_quotes(self, question: Question, plan: Plan, evidence: Sequence[Evidence], said: str) -> list[Quote]:
        """A sentence or two for each step in turn. Nothing, unless a step beyond the question itself is answered."""
        quotes: list[Quote] = []
        reached, size = False, _STEP_SIZES[question.style.length]
        for step in plan.subqueries:
            own = [item for item in evidence if step.id in _steps_served(item, plan)]
            whole, read = step.text == plan.standalone, _source_of(step, evidence, said)
            if step.kind == "side":
                own = sorted(own, key=lambda item: (not item.vouched, item.subqueries[:1] != (step.id,)))[:2]
            elif whole and any(other.kind == "side" for other in plan.subqueries):  # the sides speak for the rest
                own = [
                    item for item in own if item.vouched or (item is evidence[0] and item.subqueries[:1] == (step.id,))
                ]
            if read and (step.kind == "node" or not (whole or step.kind)):
                chosen = read
            else:
                fresh = own if whole else [replace(item, features=_hop_features(item)) for item in own]
                chosen = self._quotes(question, plan.query(step), fresh, said, size=size) if own else []
            if step.answer:  # the user's word stands, and only a source that agrees is quoted for it
                chosen = [quote for quote in chosen if fold_text(step.answer) in fold_text(quote.text)]
            reached = reached or (bool(chosen) and not whole)
            quotes += [quote for quote in (*chosen, *read) if quote not in quotes]
        # Steps that were guessed have lost their way if they never meet a name of the question.
        if not reached or (
            not plan.edited and answerability.missing_entities(plan.standalone, [q.passage for q in quotes])
        ):
            return []
        path = [step.found.passage for step in plan.subqueries if step.found]
        quotes.sort(key=lambda quote: path.index(quote.passage.id) if quote.passage.id in path else len(path))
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
        query_terms, size = QueryTerms(self.resources.corpus, query), size or _SIZES[question.style.length]
        pinned = [item.passage.id for item in evidence if item.pinned]
        fresh = (
            candidate for candidate in _candidates(query, query_terms, evidence) if not candidate.quote.is_in(said)
        )
        scores = {candidate: candidate.prior + 4 * candidate.own + 3.5 * candidate.around for candidate in fresh}
        ranked = sorted(scores, key=lambda candidate: -scores[candidate])
        shortlist = ranked[: max(_SHORTLIST[question.depth], 2 * size.sentences)] + _best_per_passage(ranked, pinned)
        scores = {candidate: scores[candidate] for candidate in shortlist}
        logits: dict[int, float] = {}
        if question.depth != "fast" and self.resources.reranker().reads(query):
            sentence_logits = (
                self.resources.reranker().scores(query, [candidate.quote.text for candidate in scores]).tolist()
            )
            scores = _rerank_scores(dict(zip(scores, sentence_logits, strict=True)))
            for candidate, logit in zip(scores, sentence_logits, strict=True):
                logits[candidate.quote.passage.id] = max(logit, logits.get(candidate.quote.passage.id, logit))
        vouched = any(item.vouched for item in evidence)
        if not (scores and (vouched or answerability.margin(query, query_terms, evidence, logits) > 0)):
            return []
        return self._key_sentences(question, evidence, said) if summary else _select_quotes(scores, said, size, pinned)


def _parts(plan: Plan, evidence: Sequence[Evidence]) -> Iterator[tuple[str, Sequence[Evidence]]]:
    """What to answer, and from what. Each search of a plan that the user made is answered in turn."""
    if not plan.edited:
        yield next((step.text for step in plan.subqueries if step.kind == "rewrite"), plan.standalone), evidence
        return
    for step in plan.subqueries:
        if own := [item for item in evidence if step.id in _steps_served(item, plan)]:
            yield plan.query(step), own


def _steps_served(item: Evidence, plan: Plan) -> Sequence[str]:
    """One that the user vouched for outweighs all others, so it answers only the search that it suits best."""
    return (item.subqueries or [plan.subqueries[0].id])[: 1 if item.vouched else None]


def _source_of(step: Subquery, evidence: Sequence[Evidence], said: str) -> list[Quote]:
    """The sentence that the step's answer was read from, if it is still to be used."""
    finding = step.found
    quotes = (
        quote
        for item in evidence
        if finding and item.passage.id == finding.passage
        for quote in quotes_in(item.passage)
    )
    return [quote for quote in quotes if finding and quote.text == finding.quote and not quote.is_in(said)][:1]


def _introductions(quotes: Sequence[Quote]) -> Iterator[Quote]:
    """Beside other documents' sentences, “it” and “the project” need the sentence that names their own subject."""
    for passage in dict.fromkeys(quote.passage for quote in quotes):
        name = fold_text(subject(passage))
        if name.strip() and not any(name in fold_text(quote.text) for quote in quotes if quote.passage == passage):
            yield from [quote for quote in quotes_in(passage) if quote.whole and name in fold_text(quote.text)][:1]


def _hop_features(item: Evidence) -> dict[str, float]:
    """A passage that a hop led to has the logit that it got then."""
    return (
        {"reranker": item.features["hop"], "lead": item.features["link"]} if "hop" in item.features else item.features
    )


def _best_per_passage(ranked: Sequence[_Candidate], passages: Sequence[int]) -> list[_Candidate]:
    best = {candidate.quote.passage.id: candidate for candidate in reversed(ranked)}
    return [best[pk] for pk in passages if pk in best]


def _candidates(query: str, query_terms: QueryTerms, evidence: Sequence[Evidence]) -> Iterator[_Candidate]:
    best, chinese = max(item.score for item in evidence), is_chinese(query)
    for item in evidence:
        quotes, title = quotes_in(item.passage), item.passage.title
        headings = [quote.text for quote in quotes if quote.kind == "heading"]
        prior = 1.4 * (item.score - best) - (_OTHER_LANGUAGE if chinese != is_chinese(item.passage.text) else 0)
        prior += _VOUCHED if item.vouched else 0
        for at, quote in enumerate(quotes):
            before = quotes[at - 1] if at and quote.follows(quotes[at - 1]) else None
            after = quotes[at + 1] if at + 1 < len(quotes) and quotes[at + 1].follows(quote) else None
            own = query_terms.coverage(quote.text)
            # All of a document is about its title, so to name it again is no sign of holding the answer.
            titled = own + query_terms.coverage(title) - query_terms.coverage(quote.text, title)
            lead_in = quotes[at - 1].text if at and quote.kind != "row" else ""
            around = query_terms.coverage(quote.text, lead_in, item.passage.context, *headings)
            yield _Candidate(quote, before, after, prior - _form_penalty(quote) - _TITLED * titled, own, around)


def _rerank_scores(logits: dict[_Candidate, float]) -> dict[_Candidate, float]:
    """The cross-encoder cannot know what "it" is, so a sentence that leans back shares the one before's logit."""
    by_quote = {candidate.quote: logit for candidate, logit in logits.items()}
    scores = {}
    for candidate, logit in logits.items():
        if candidate.before and candidate.quote.is_anaphoric:
            logit = max(logit, (logit + by_quote.get(candidate.before, logit)) / 2)
        scores[candidate] = candidate.prior + 0.37 * logit + 2 * candidate.around
    return scores


def _form_penalty(quote: Quote) -> float:
    """A heading or a question repeats the question's words without answering it."""
    if quote.kind == "heading" or quote.text.strip(" .") == quote.passage.title.strip(" ."):
        return 7.0
    penalties = ((2.0, quote.width < 12), (1.0, not quote.whole), (1.5, quote.text.endswith(("?", "？"))))
    return sum(penalty for penalty, applies in penalties if applies)


def _select_quotes(scores: dict[_Candidate, float], said: str, size: _Size, pinned: Sequence[int]) -> list[Quote]:
    """Each pinned passage gets a sentence, whatever the size."""
    best, *others = ranked = sorted(scores, key=lambda candidate: -scores[candidate])
    chosen = list(dict.fromkeys(candidate.quote for candidate in (best, *_best_per_passage(ranked, pinned))))

    def add(*quotes: Quote | None, room: int = size.width, most: int = size.sentences) -> None:
        """All of them or none."""
        new = [quote for quote in quotes if quote and quote not in chosen and not quote.is_in(said)]
        fits = sum(quote.width + 1 for quote in (*chosen, *new)) <= room
        if fits and len(chosen) + len(new) <= most and not any(_is_redundant(quote, chosen) for quote in new):
            chosen.extend(new)

    if best.quote.is_anaphoric:
        add(best.before, room=size.width + _ANTECEDENT_WIDTH, most=max(2, size.sentences))
    elif best.quote.is_lead_in:
        add(best.after, most=max(2, size.sentences))
    for other in others:
        # Another row or another document is more often about something else than the next sentence is.
        apart = other.quote.kind == "row" or other.quote.passage.document != best.quote.passage.document
        if other.quote.whole and scores[other] > scores[best] - size.margin - (_MARGIN_APART if apart else _MARGIN):
            add(other.quote, other.before if other.quote.is_anaphoric else None)
    if best.after and best.after.is_anaphoric and best.after.whole:
        add(best.after)
    for context in (best.after, best.before):
        if (len(chosen) == 1 or size.margin) and best.quote.kind == "text" and context and context.whole:
            add(context)
    return _in_reading_order(chosen)


def _is_redundant(quote: Quote, chosen: Sequence[Quote]) -> bool:
    """Rows of one table are much alike and still each worth showing; sentences that are so alike are not."""
    own = set(terms(quote.text))
    overlap = max(len(own & set(terms(other.text))) / max(1, len(own)) for other in chosen)
    return overlap > (0.99 if quote.kind == "row" else 0.85)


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
