"""Rowen's check (Ding et al., 2024): what a model knows, it says alike however and in whichever language it is asked.

The documents are searched in any case, since they outrank the model. The check says what the model knew without them,
and whether its own answer may be offered where they have none.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean
from typing import Literal

from search.core.answer import Restart, Sentence
from search.core.evidence import Evidence
from search.core.glossary import NO_GLOSSARY, Glossary
from search.core.plan import Plan
from search.core.protocols import Answerer, Output
from search.core.question import Question
from search.core.record import Record
from search.inference.chat.model import ChatModel, Prompt
from search.inference.chat.replies import line
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.pipeline.answer.llm.abstention import declines
from search.pipeline.answer.llm.prompts import as_data
from search.pipeline.experimental.lookup import LookedUp, LookUp
from search.pipeline.multihop.query_rewriting import rewordings
from search.text.content_words import content_words
from search.text.language import is_chinese
from search.text.numbers import offered_numbers, stated_numbers

Knowledge = Literal["known", "some_phrasings", "needed_documents"]

CONSISTENT = 0.5  # the share of pairs of answers that agree
_SAME = 0.6  # of an answer's own terms
_LONGEST = 300  # characters
_SYSTEM = "Answer from your own knowledge, in a few words of %s. If you do not know, reply only UNKNOWN."
_UNKNOWN = re.compile(r"\W*unknown", re.IGNORECASE)
_UNCHECKED = Message(_("What the language model knows by itself could not be checked."))


@dataclass(frozen=True)
class Probed:
    """What a language model knew without the documents."""

    knowledge: Knowledge
    from_memory: bool = False  # and the answer that follows is that, since the documents have none

    def apply(self, record: Record, question: Question) -> Record:
        return replace(record, knowledge=self.knowledge, from_memory=self.from_memory)


@dataclass(frozen=True)
class Rowen:
    answerer: Answerer
    server: ChatModel
    look_up: LookUp
    always: bool  # or only where the documents have no answer
    from_memory: bool
    glossary: Glossary = NO_GLOSSARY

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Output]:
        said: list[str] = []
        yield from self._write(question, plan, evidence, said)
        if plan.summary or (said and not self.always):
            return
        asked = self.glossary.annotate(plan.standalone)
        try:
            others, answers = self._probe(asked)
        except Problem:
            yield _UNCHECKED
            return
        if not said and self.always and (lookup := LookedUp(*self.look_up(others[0], question, evidence))).evidence:
            yield Restart()
            yield lookup
            yield from self._write(question, plan, [*evidence, *lookup.evidence], said)
        if said:
            yield Probed(_knowledge([_agrees(answer, " ".join(said), asked) for answer in answers]))
            return
        pairs = [_agrees(a, b, asked) or _agrees(b, a, asked) for a, b in combinations(answers, 2)]
        if self.from_memory and fmean(pairs) >= CONSISTENT and not question.filters:
            own = max(answers, key=lambda answer: sum(_agrees(answer, other, asked) for other in answers))
            yield Probed("known" if all(pairs) else "some_phrasings", from_memory=True)
            yield Sentence(own, "model", gap="", unsupported=True)

    def _write(self, question: Question, plan: Plan, evidence: Sequence[Evidence], said: list[str]) -> Iterator[Output]:
        for output in self.answerer.answer(question, plan, evidence):
            if isinstance(output, Restart):
                said.clear()
            elif isinstance(output, Sentence) and output.citations:
                said.append(output.text)
            yield output

    def _probe(self, question: str) -> tuple[list[str], list[str]]:
        """Its rewordings, and the answers to it and to them, blank where the model did not know. Raises Problem."""
        if not (others := rewordings(self.server, question)):
            raise Problem(_UNCHECKED.template)
        system = _SYSTEM % ("Chinese" if is_chinese(question) else "English")
        replies = (
            self.server.complete(Prompt(system, as_data(text), 60, optional=True)) for text in (question, *others)
        )
        return others, ["" if _UNKNOWN.match(text) or declines(text) else line(text)[:_LONGEST] for text in replies]


def _agrees(answer: str, other: str, question: str) -> bool:
    """Whether what it adds to the question is in the other too."""
    own = content_words(answer) - content_words(question)
    same_numbers = stated_numbers(answer) - offered_numbers(question) <= offered_numbers(other)
    return bool(own) and same_numbers and len(own & content_words(other)) >= _SAME * len(own)


def _knowledge(right: Sequence[bool]) -> Knowledge:
    return "known" if all(right) else "some_phrasings" if any(right) else "needed_documents"
