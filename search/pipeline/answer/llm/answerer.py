"""Grounded generation: a language model writes the answer, and every citation is checked against the evidence."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from search.core.answer import Prompted, Restart, Sentence
from search.core.evidence import Evidence
from search.core.glossary import NO_GLOSSARY, Glossary
from search.core.passage import Passage
from search.core.plan import Plan
from search.core.protocols import Output
from search.core.question import Question
from search.inference.chat.failures import ContextExceeded
from search.inference.chat.model import ChatModel, Prompt, Token, TokenLimit
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer.llm.answer_filter import AnswerFilter
from search.pipeline.answer.llm.attribution import Attributor, Similarity
from search.pipeline.answer.llm.prompts import answer_prompt, prompt_tokens

SHRINK = 0.75  # of a prompt that the server found too long: the context for the next prompt and its reply


@dataclass(frozen=True)
class ModelAnswerer:
    llm: ChatModel
    similarity: Similarity | None = None  # a multilingual encoder's cosine between a sentence and several quotes
    drops: bool = False  # sentences that nothing supports, in place of marking them
    glossary: Glossary = NO_GLOSSARY

    def answer(
        self, question: Question, plan: Plan, evidence: Sequence[Evidence], tokens: list[Token] | None = None
    ) -> Iterator[Output]:
        """The reply's tokens are added to `tokens`, if the server gives their probabilities."""
        passages = [item.passage for item in evidence if item.kept and item.passage.text.strip()]
        if not passages:
            return
        plan = self._with_meanings(plan)
        deadline = self.llm.deadline()
        context = self.llm.context_tokens
        answered = False
        while True:
            prompt, sources = answer_prompt(question, plan, passages, context)  # raises once nothing fits
            started = False
            yield Prompted(prompt.system, prompt.user)
            try:
                for output in self._generate(prompt, plan, sources, deadline, tokens):
                    started = True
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
        self, prompt: Prompt, plan: Plan, sources: list[Passage], deadline: float, tokens: list[Token] | None
    ) -> Iterator[Output]:
        attributor = Attributor(plan.standalone, sources, self.similarity)
        titles = [f"{source.title} {source.heading} {source.date or ''}" for source in sources]
        answer_filter, out_of_tokens = AnswerFilter(attributor, titles, self.drops), False
        with closing(self.llm.stream(replace(prompt, logprobs=tokens is not None), deadline)) as reply:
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
