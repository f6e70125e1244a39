"""A short answer by the local model, with the sentence that bears it out. Whatever it cannot do is quoted instead."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from search.core.answer import Prompted, Sentence
from search.core.evidence import Citation, Evidence
from search.core.glossary import NO_GLOSSARY, Glossary
from search.core.plan import Plan
from search.core.protocols import Answerer, Output
from search.core.query_terms import QueryTerms
from search.core.question import Question
from search.core.record import Record
from search.inference.generation import SCALE, GenerationRequest, GenerationResult, Reader, Token
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer import summary
from search.pipeline.answer.confidence import Assessed
from search.pipeline.answer.lists.listing import Listing
from search.pipeline.answer.support.attribution import Attributor, Judges
from search.pipeline.answer.support.premises import Source
from search.pipeline.quotes import quotes_in
from search.text.values import fold_text

MOST_READ = 4  # passages
_SHARPNESS = 5.0  # logits for each unit of the search's score
_UNCHECKABLE = ("", "yes", "no", "true", "false", "是", "是 的", "不 是", "否")
_UNSUPPORTED = Message(_("No passage bears out what the local model wrote, so this answer is quoted instead."))


@dataclass(frozen=True)
class Generator:
    model: str
    write: Callable[[GenerationRequest], GenerationResult]
    adapter: str = ""

    def request(self, question: str, read: Sequence[Evidence], reader: Reader) -> GenerationRequest:
        passages = tuple(item.passage.indexed for item in read)
        return GenerationRequest(self.model, question, passages, priors(read, reader), reader, self.adapter)


@dataclass(frozen=True)
class Trace:
    """How the local generator came to its words. Stored as JSON, so a new field needs a default."""

    model: str
    reader: Reader
    text: str
    weights: dict[int, float]  # each passage's share in them
    tokens: tuple[Token, ...] = ()
    used: bool = True  # they are the answer
    adapted: bool = False  # it wrote with a release's adapter

    def apply(self, record: Record, question: Question) -> Record:
        return replace(record, trace=_TRACE.dump_python(self, mode="json"), model=self.model if self.used else "")


_TRACE = TypeAdapter(Trace)


def read_trace(record: Record) -> Trace | None:
    return _TRACE.validate_python(record.trace) if record.trace else None


def to_read(kept: Sequence[Evidence]) -> list[Evidence]:
    """An answer of a few words comes from one place, so if the user has named any, only those are read."""
    return ([item for item in kept if item.vouched] or list(kept))[:MOST_READ]


def priors(read: Sequence[Evidence], reader: Reader) -> tuple[float, ...]:
    """RAG weighs passages by the query encoder, which it trains. REPLUG takes the whole search as a black box.

    The user's order counts: each passage takes the score of its place.
    """
    if reader in ("rag_sequence", "rag_token") and all(item.features.get("dense") for item in read):
        return tuple(SCALE * item.features["dense"] for item in read)
    return tuple(_SHARPNESS * score for score in sorted((item.score for item in read), reverse=True))


@dataclass(frozen=True)
class LocalAnswerer:
    """`plain` decides whether the documents answer at all, since a small model never declines."""

    generator: Generator
    reader: Reader
    plain: Answerer
    query_terms: Callable[[str], QueryTerms]
    judges: Judges
    glossary: Glossary = NO_GLOSSARY

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Output]:
        quoted = list(self.plain.answer(question, plan, evidence))
        sentences = [output for output in quoted if isinstance(output, Sentence)]
        compares = any(step.kind == "side" for step in plan.subqueries)
        is_doubtful = any(isinstance(output, Message | Listing) or output == Assessed("low") for output in quoted)
        if not sentences or compares or is_doubtful or plan.summary or summary.is_summary(evidence):
            yield from quoted
            return
        read = to_read(evidence)
        asked = self.glossary.for_evidence(plan.standalone, read)
        written = self.generator.write(self.generator.request(asked, read, self.reader))
        weights = {item.passage.id: weight for item, weight in zip(read, written.weights, strict=True)}
        unwanted = {fold_text(flag.text) for flag in question.flags}
        cited = self._citations(asked, written.text, read, weights)
        used = bool(cited) and fold_text(written.text) not in unwanted
        if self.generator.adapter and not cited:  # words from no passage may be from whatever it was trained on
            written = replace(written, text="", tokens=())
        yield Prompted("", written.prompt)
        yield Trace(
            self.generator.model, self.reader, written.text, weights, written.tokens, used, bool(self.generator.adapter)
        )
        if not used:
            yield from quoted
            if not cited:
                yield _UNSUPPORTED
            return
        yield Sentence(written.text, "model", cited, "")
        backing = [Sentence(" ".join(citation.quote.split()), "source", (citation,)) for citation in cited]
        backing = [quote for quote in backing if all(quote.citations != other.citations for other in sentences)]
        more = [
            quote
            for quote in (*backing, *sentences)
            if fold_text(quote.text) not in (fold_text(written.text), *unwanted)
        ]
        for at, sentence in enumerate(more if question.style.length != "short" else ()):
            opens_excerpt = sentence.excerpt != more[at - 1].excerpt
            gap = (sentence.gap or " ") if at and not opens_excerpt else "\n\n"
            yield replace(sentence, gap=gap if question.style.format == "prose" else "\n- ")

    def _citations(
        self, question: str, text: str, read: Sequence[Evidence], weights: dict[int, float]
    ) -> tuple[Citation, ...]:
        """The sentence that has these very words and suits the question best, or else whatever supports them."""
        if (words := fold_text(text)).strip() in _UNCHECKABLE:
            return ()
        query_terms, passages = self.query_terms(question), [item.passage for item in read]
        holding = [quote for passage in passages for quote in quotes_in(passage) if words in fold_text(quote.text)]
        if holding:
            best = max(
                holding, key=lambda quote: weights[quote.passage.id] + query_terms.coverage(quote.text) + quote.whole
            )
            return (Citation(best.passage.id, best.text),)
        weighty = [number for number, passage in enumerate(passages, 1) if weights[passage.id] >= 0.5 / len(passages)]
        return Attributor(question, [Source.of(passage) for passage in passages], self.judges).check(text, weighty)[0]
