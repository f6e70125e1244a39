"""Grounded generation: a language model writes the answer, and every citation is checked against the evidence."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from search.core.answer import Prompted, Restart, Sentence
from search.core.corpus import Corpus
from search.core.evidence import Evidence
from search.core.glossary import NO_GLOSSARY, Glossary
from search.core.plan import Plan
from search.core.protocols import Output
from search.core.question import Question
from search.inference.chat.failures import ContextExceeded
from search.inference.chat.model import ChatModel, Prompt, Token, TokenLimit
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer.further_sources import Borrowed, FurtherSources
from search.pipeline.answer.lists.listing import Listing
from search.pipeline.answer.llm.answer_filter import AnswerFilter
from search.pipeline.answer.llm.prompts import answer_prompt, prompt_tokens
from search.pipeline.answer.llm.sources import of_rows, of_verified, with_sections
from search.pipeline.answer.support.attribution import Attributor, Judges
from search.pipeline.answer.support.premises import Source

SHRINK = 0.75  # of a prompt that the server found too long: the context for the next prompt and its reply


@dataclass(frozen=True)
class ModelAnswerer:
    llm: ChatModel
    judges: Judges = field(default_factory=Judges)
    drops: bool = False  # sentences that nothing supports, in place of marking them
    glossary: Glossary = NO_GLOSSARY
    corpus: Corpus | None = None  # for the rest of the passages' sections
    listing: Callable[[Question, Plan, Sequence[Evidence]], Listing | None] = lambda *_: None  # of matching rows

    def answer(
        self, question: Question, plan: Plan, evidence: Sequence[Evidence], tokens: list[Token] | None = None
    ) -> Iterator[Output]:
        """The reply's tokens are added to `tokens`, if the server gives their probabilities."""
        passages = [item.passage for item in evidence if item.kept and item.passage.text.strip()]
        if not passages:
            return
        rows = self.listing(question, plan, evidence)
        further = [*of_verified(question.verified, passages), *of_rows(rows)]
        offered = [*map(Source.of, passages), *further]
        known = {passage.id: passage for passage in passages} | (rows.passages if rows else {})
        plan = self._with_meanings(plan)
        context = self.llm.context_tokens
        answered = False
        while True:
            longer = with_sections(self.corpus, offered, question.dismissed) if self.corpus and not plan.summary else ()
            prompt, sources = answer_prompt(question, plan, offered, longer, context)  # raises once nothing fits
            read = {passage.id: passage for source in sources for passage in source.passages} | known
            started = False
            yield Prompted(prompt.system, prompt.user)
            if rows and rows.counted and len(sources) == len(offered):
                yield Borrowed(rows.counted)
            try:
                for output in self._generate(prompt, plan, sources, tokens):
                    started = True
                    if isinstance(output, Sentence) and output.citations:
                        yield FurtherSources({cited.passage: read[cited.passage] for cited in output.citations})
                    answered = isinstance(output, Sentence) or (answered and not isinstance(output, Restart))
                    yield output
                break
            except ContextExceeded:
                # From the prompt's own size, so that the evidence shrinks and not just the room left for the reply.
                context = int((prompt_tokens(prompt) - prompt.max_tokens) * SHRINK)
                if started:
                    answered = False
                    yield Restart()
        if answered and len(sources) < len(passages):
            yield Message(
                _("Only %(read)s of the %(kept)s passages fitted in the language model's context."),
                {"read": len(sources), "kept": len(passages)},
            )

    def _with_meanings(self, plan: Plan) -> Plan:
        """For the prompt alone."""
        steps = tuple(replace(step, text=self.glossary.annotate(step.text)) for step in plan.subqueries)
        return replace(plan, standalone=self.glossary.annotate(plan.standalone), subqueries=steps)

    def _generate(
        self, prompt: Prompt, plan: Plan, sources: list[Source], tokens: list[Token] | None
    ) -> Iterator[Output]:
        attributor = Attributor(plan.standalone, sources, self.judges)
        titles = [source.label for source in sources]
        answer_filter, out_of_tokens = AnswerFilter(attributor, titles, self.drops), False
        with closing(self.llm.stream(replace(prompt, logprobs=tokens is not None))) as reply:
            for event in reply:
                if isinstance(event, Restart):
                    answer_filter = AnswerFilter(attributor, titles, self.drops)
                    (tokens or []).clear()
                    yield event
                elif isinstance(event, TokenLimit):
                    out_of_tokens = True
                elif isinstance(event, Token):
                    assert tokens is not None
                    tokens.append(event)
                else:
                    yield from answer_filter.feed(event)
                    if answer_filter.stopped:
                        break
        yield from answer_filter.close(out_of_tokens)
