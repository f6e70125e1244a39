"""Extractive answers, with no language model: the key sentence, and then the sources' own blocks around it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from search.core.answer import Sentence
from search.core.conversation import context_of, own_words
from search.core.evidence import Evidence
from search.core.plan import Plan
from search.core.protocols import Output
from search.core.query_terms import QueryTerms
from search.core.question import Question
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer import answerability, chains, confidence, excerpts, summary
from search.pipeline.answer.confidence import Assessed
from search.pipeline.answer.excerpts import Budget
from search.pipeline.answer.further_sources import FurtherSources
from search.pipeline.answer.key_sentences import Scored, score_sentences
from search.pipeline.answer.whole_blocks import WholeBlocks
from search.pipeline.quotes import Quote, as_sentence
from search.pipeline.resources import Resources

LEAD_WIDTH = 500
SURE_BUDGET = Budget(width=1300, excerpts=2, least_block=0.02, least_section=0.07)
UNSURE_BUDGET = Budget(width=1400, excerpts=3, least_block=0.02, least_section=0.04)
LONG_BUDGET = Budget(width=3500, excerpts=4, least_block=0.0, least_section=0.03)
_LEAD_SENTENCES = {"short": 1, "medium": 2, "long": 2}
_BULLETS = {"short": 2, "medium": 4, "long": 7}
_RUNNER_UP = 0.15  # the chance that earns a second sentence a place in the lead
_RELATING_LIFT = 0.6  # by a fix, from which a passage is related whatever its own words are
_WHOLE = 0.999  # of a question, but for rounding
_ONE_FACT = 0.8  # the chance that the lead alone holds the answer, above which nothing follows it
NEEDS_MODEL = Message(_("Tables, translation and instructions need a language model, so they were not applied."))

IsBarred = Callable[[Quote], bool]


@dataclass(frozen=True)
class Reading:
    """What the kept passages say to one query."""

    query: str
    scored: list[Scored]  # likeliest first
    chance: float  # that an excerpt holds the answer
    pinned: frozenset[int]

    @property
    def is_sure(self) -> bool:
        return self.chance >= confidence.SURE

    def lead(self, most: int, room: int = LEAD_WIDTH) -> list[Scored]:
        """The key sentence, and any other of its passage that is nearly as likely."""
        key, *others = self.scored
        lead = [key]
        for other in others[: most - 1]:
            fits = sum(one.quote.width for one in (*lead, other)) <= room
            alike = other.quote.passage.id == key.quote.passage.id and other.quote.kind == key.quote.kind != "code"
            if fits and alike and other.chance >= _RUNNER_UP:
                lead.append(other)
        return lead


@dataclass(frozen=True)
class ExtractiveAnswerer:
    resources: Resources

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Output]:
        again = (turn.answer for turn in question.history if plan.more and turn.standalone == plan.standalone)
        said = " ".join(" ".join((*again, *(flag.text for flag in question.flags))).split())
        is_barred, bullets = partial(Quote.is_in, answer=said), question.style.format != "prose"
        is_overview = summary.is_summary(evidence)
        if plan.is_chain and (quotes := self._chain_quotes(question, plan, evidence, is_barred)):
            yield Assessed("high" if self._covers(plan.standalone, quotes) else "low")
            yield from _stitched(quotes, bullets)
        elif is_overview or (plan.summary and self._is_related(plan.standalone, evidence)):
            quotes = summary.key_sentences(self.resources.encoder(), evidence, said, question.style.length)
            yield from _stitched(quotes, bullets)
        else:
            parts = (self.read(question, query, own, is_barred) for query, own in _parts(plan, evidence))
            if not (readings := [reading for reading in parts if reading]):
                return
            yield Assessed("high" if all(reading.is_sure for reading in readings) else "low")
            if bullets:
                sentences = list(_bulleted(readings, question))
            else:
                passages = [item.passage for item in evidence]
                blocks = WholeBlocks(self.resources.corpus, passages, is_barred, question.dismissed)
                chosen = _excerpts(readings, question, blocks)
                yield FurtherSources({quote.passage.id: quote.passage for excerpt in chosen for quote in excerpt})
                sentences = list(_excerpted(readings, question, chosen, blocks))
            yield from sentences
            yield from self._unmentioned([reading.query for reading in readings], sentences, evidence)
        if question.style.needs_model:
            yield NEEDS_MODEL

    def read(self, question: Question, query: str, evidence: Sequence[Evidence], is_barred: IsBarred) -> Reading | None:
        """None if nothing is related. A follow-up's context has chosen the passages, and its own words choose here."""
        asked, is_follow_up = (
            own_words(query),
            bool(context_of(query) and question.history and question.history[-1].answer),
        )
        if not (is_follow_up or self._is_related(query, evidence)):
            return None
        # Chances are relative, so without this an unrelated passage could earn an excerpt among few others.
        usable = [item for item in evidence if is_follow_up or item is evidence[0] or self._is_related(query, [item])]
        if not (scored := score_sentences(self.resources, asked, usable, question.depth, is_barred)):
            return None
        key = scored[0]
        query_terms = QueryTerms(self.resources.corpus, key.query)
        learned = self.resources.answer_weights.confidence
        chance = 1.0 if key.vouched else confidence.chance_of_answer(key.query, query_terms, evidence, scored, learned)
        pinned = frozenset(item.passage.id for item in evidence if item.pinned)
        return Reading(asked, scored, chance, pinned)

    def _is_related(self, query: str, evidence: Sequence[Evidence]) -> bool:
        if any(item.vouched or item.contributions.get("fix", 0) >= _RELATING_LIFT for item in evidence):
            return True
        query = self.resources.glossary.for_evidence(query, evidence)
        query_terms = QueryTerms(self.resources.corpus, query)
        related = answerability.related(query, query_terms, evidence).probability >= confidence.RELATED
        has_every_word = any(query_terms.coverage(item.passage.indexed) > _WHOLE for item in evidence)
        return (related or has_every_word) and any(map(str.isalnum, query))

    def _chain_quotes(
        self, question: Question, plan: Plan, evidence: Sequence[Evidence], is_barred: IsBarred
    ) -> list[Quote]:
        def best_sentences(query: str, own: Sequence[Evidence]) -> list[Quote]:
            if not (any("link" in item.features for item in own) or self._is_related(query, own)):
                return []
            scored = score_sentences(self.resources, query, own, question.depth, is_barred)
            pinned = {one.quote.passage.id: one for one in reversed(scored) if one.vouched}
            likely = [one for one in scored[1 : _LEAD_SENTENCES[question.style.length]] if one.chance >= _RUNNER_UP]
            return [one.quote for one in (*scored[:1], *likely, *pinned.values())]

        return chains.chain_quotes(plan, evidence, best_sentences, is_barred, self.resources.glossary)

    def _covers(self, question: str, quotes: Sequence[Quote]) -> bool:
        """No one passage answers a chain, so it is judged by how much of the question its sources have together."""
        texts = [quote.passage.indexed for quote in quotes]
        question = self.resources.glossary.worded_for(question, texts)
        return QueryTerms(self.resources.corpus, question).coverage(*texts) >= confidence.CHAIN_COVERAGE

    def _unmentioned(
        self, queries: Sequence[str], sentences: Sequence[Sentence], evidence: Sequence[Evidence]
    ) -> Iterator[Message]:
        cited = {citation.passage for sentence in sentences for citation in sentence.citations}
        quoted = [item for item in evidence if item.passage.id in cited]
        passages, worded = (
            [item.passage for item in quoted],
            (self.resources.glossary.for_evidence(q, quoted) for q in queries),
        )
        names = (name for query in worded for name in answerability.missing_entities(query, passages))
        if absent := list(dict.fromkeys(names)):
            yield Message(_("The sources quoted do not mention %(names)s."), {"names": ", ".join(absent[:5])})


def _parts(plan: Plan, evidence: Sequence[Evidence]) -> Iterator[tuple[str, Sequence[Evidence]]]:
    """What to answer, and from what. Each search of a plan that the user made is answered in turn."""
    if not plan.edited:
        yield next((step.text for step in plan.subqueries if step.kind == "rewrite"), plan.standalone), evidence
        return
    for step in plan.subqueries:
        if own := chains.evidence_for(step, plan, evidence):
            yield plan.query(step), own


def _excerpts(readings: Sequence[Reading], question: Question, blocks: WholeBlocks) -> list[list[Quote]]:
    first, length = readings[0], question.style.length
    lead = first.lead(_LEAD_SENTENCES[length])
    if len(readings) == 1 and _stands_alone(first, lead, question) and not blocks.is_inside(lead[0].quote):
        return []
    chosen: list[list[Quote]] = []
    for reading in readings:
        budget = SURE_BUDGET if reading.is_sure else UNSURE_BUDGET
        budget = LONG_BUDGET if length == "long" else budget
        if length == "short" or len(readings) > 1:
            budget = replace(budget, excerpts=1, width=budget.width // (len(readings) + 1))
        for excerpt in map(blocks.completed, excerpts.choose(reading.scored, budget, reading.pinned)):
            shown = {quote.place for earlier in chosen for quote in earlier}
            if fresh := [quote for quote in excerpt if quote.place not in shown]:
                chosen.append(fresh)
    return chosen


def _excerpted(
    readings: Sequence[Reading], question: Question, chosen: Sequence[Sequence[Quote]], blocks: WholeBlocks
) -> Iterator[Sentence]:
    lead = [one.quote for one in readings[0].lead(_LEAD_SENTENCES[question.style.length])]
    keys = {*lead, *(reading.scored[0].quote for reading in readings)}
    quoted = [list(blocks.sentences(excerpt, keys)) for excerpt in chosen]
    opening = list(_stitched(lead, bullets=False))
    if lead[0].kind == "code":  # it may be one piece of a block
        opening = [next(sentence for sentence in quoted[0] if opening[0].citations[0] in sentence.citations)]
    opens = bool(quoted) and quoted[0][0].citations == opening[0].citations
    if not opens:
        yield replace(opening[0], gap="", key=True)
        yield from (replace(sentence, key=True) for sentence in opening[1:])
    for number, (first, *others) in enumerate(quoted, 1):
        yield replace(first, gap="" if opens and number == 1 else "\n\n", excerpt=number)
        yield from (replace(sentence, excerpt=number) for sentence in others)


def _stands_alone(reading: Reading, lead: Sequence[Scored], question: Question) -> bool:
    """Whether the lead is the whole answer: it needs nothing around it, and is asked for or nearly certain."""
    key = lead[0].quote
    leans = key.is_lead_in or key.is_anaphoric or key.follows_term or key.is_step or key.kind == "code"
    if leans or not reading.pinned <= {key.passage.id}:
        return False
    if question.style.length != "medium":
        return question.style.length == "short"
    chosen_by_user = lead[0].vouched  # the passage is certain then, but not that one sentence of it will do
    return not chosen_by_user and reading.chance * sum(one.chance for one in lead) >= _ONE_FACT


def _bulleted(readings: Sequence[Reading], question: Question) -> Iterator[Sentence]:
    quotes: list[Quote] = []
    for reading in readings:
        key, *others = reading.scored[: _BULLETS[question.style.length]]
        pinned = {
            one.quote.passage.id: one for one in reversed(reading.scored) if one.quote.passage.id in reading.pinned
        }
        likely = [one for one in others if one.quote.whole and one.chance >= UNSURE_BUDGET.least_block]
        quotes += [one.quote for one in (key, *likely, *pinned.values())]
    return _stitched(list(dict.fromkeys(quotes)), bullets=True)


def _stitched(quotes: Sequence[Quote], bullets: bool) -> Iterator[Sentence]:
    """Sentences from different places, as running text or as a list."""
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
        yield as_sentence(quote, gap)
