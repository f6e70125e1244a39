"""Corrective retrieval (Yan et al., 2024): where the evidence is weak, reword the search and try again."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase

from search.core.corpus import Corpus
from search.core.evidence import Evidence
from search.core.query_terms import QueryTerms
from search.core.question import Filters
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer import answerability
from search.pipeline.multihop.plan_state import PlanState
from search.text.names import names
from search.text.sentences import spans
from search.text.terms import content_terms, terms
from search.text.values import is_question

Rewriter = Callable[[PlanState], str]  # blank if it has nothing to offer

_TOP_K = 5  # passages
_BETTER = 0.5  # in log-odds
_LEAST = -0.5
_ABOVE = 1.0  # its best passage stands so far above that of the search that failed
_MAX_CORRECTIONS = 3
_WORD = re.compile(r"(?<![\w-])[A-Za-z][a-z]{4,19}(?![\w-])")
_REWORDED = Message(_("Your words found little, so the search was reworded."))


@dataclass(frozen=True)
class Corrector:
    rewriters: Sequence[Rewriter]  # the cheapest first

    def expand(self, state: PlanState) -> Iterator[None]:
        """A rewording stays in the plan only if it finds an answer that is clearly better."""
        question = state.plan.standalone
        if len(state.plan.subqueries) > 1 or answerability.strength(*step_evidence(state, state.first)) == "strong":
            return
        before = answerability.margin(*step_evidence(state, state.first))
        for rewriter in self.rewriters:
            if set(content_terms(text := rewriter(state))) in (set(), set(content_terms(question))):
                continue
            step = state.add(text, "rewrite")
            yield
            if answerability.margin(*step_evidence(state, step)) > max(_LEAST, before + _BETTER):
                state.known[text] = replace(state.search(step), below=-_ABOVE)
                state.notices.append(_REWORDED)
                return
            state.drop(step)
            yield


def step_evidence(state: PlanState, step: str) -> tuple[str, QueryTerms, list[Evidence]]:
    query = state.query(step)
    return query, QueryTerms(state.corpus, query), state.usable(step)[:_TOP_K]


def clean_query(state: PlanState) -> str:
    """The sentence that asks, without the chat around it, and with slips of the keyboard mended."""
    question = state.plan.standalone
    asking = [text for start, end in spans(question) if is_question(text := question[start:end])]
    text = asking[0] if len(asking) == 1 and len(content_terms(asking[0])) > 1 else question
    named = " ".join(names(text)).split()  # Marta is no slip for Maria
    words = [word for word in dict.fromkeys(_WORD.findall(text)) if word not in named]
    known = state.corpus.idf([terms(word)[0] for word in words])
    unknown = [word for word in words if content_terms(word) and terms(word)[0] not in known]
    corrections = {word: _correct_spelling(state.corpus, word) for word in unknown[:_MAX_CORRECTIONS]}
    return _WORD.sub(lambda word: corrections.get(word[0], word[0]), text)


def _correct_spelling(corpus: Corpus, word: str) -> str:
    """The commonest word of the collection that is one slip away. People seldom get the first letter wrong."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    near = [a + b[1] + b[0] + b[2:] for a, b in cuts if len(b) > 1] + [a + b[1:] for a, b in cuts if b]
    near += [a + letter + rest for a, b in cuts for letter in ascii_lowercase for rest in (b, b[1:])]
    stems = {variant: stemmed[0] for variant in near if (stemmed := content_terms(variant))}
    idf = corpus.idf(sorted(set(stems.values())))
    if not idf:
        return word
    # The index has only stems, so the spelling is taken from a passage.
    stem = min(idf, key=lambda term: (idf[term], term))
    passages = corpus.passages(list(corpus.keyword({stem: 1.0}, Filters(), 5)))
    written = {spelling for passage in passages for spelling in re.findall("[a-z]+", passage.indexed.lower())}
    return next((variant for variant in stems if stems[variant] == stem and variant.lower() in written), word)
