"""Whether a template's preview is likely a better answer: a surer one, or one that covers a side that was missing."""

from collections.abc import Iterable, Sequence

from feedback.store.expected_gain import BEST, gain_and_loss, is_written_chain
from feedback.store.matching.tokens import question_tokens
from search.core.conversation import own_words
from search.core.corpus import Corpus
from search.core.evidence import Evidence
from search.core.query_terms import QueryTerms
from search.core.record import Record
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline.answer import answerability
from search.text.language import is_chinese
from search.text.terms import content_terms, terms

SURER = Message(_("It finds an answer where this one is unsure."))
FULLER = Message(_("It covers something that this answer leaves out."))
_WORTH_OFFERING, _TOO_DEAR = 0.25, 0.1  # relevant passages that a chain is expected to gain on balance, and to drop


def improvement(before: Record, after: Record, patterns: Sequence[str], corpus: Corpus) -> Message | None:
    """A person's own choice of answer is not second-guessed."""
    if after.abstained or after.answer == before.answer or before.verified:
        return None
    if _is_sure(before) and (not _is_sure(after) or _drops_a_point(before, after, patterns)):
        return None
    if is_written_chain(after):  # its hops can go astray, and still read as sure
        gain, loss = gain_and_loss(before, after, corpus)
        if gain - loss > _WORTH_OFFERING:
            return FULLER
        if loss > _TOO_DEAR:
            return None
    if _crowds_out(before, after):
        return None
    if _is_sure(after) and not _is_sure(before):
        return SURER
    return FULLER if _adds_a_side(before, after, corpus) else None


def _is_sure(record: Record) -> bool:
    return record.confidence == "high" and not record.abstained


def _drops_a_point(before: Record, after: Record, patterns: Sequence[str]) -> bool:
    """Whether only the old answer's sources have some word of the question that the template was not made for."""
    assert before.plan
    question = own_words(before.plan.standalone)
    old, new = (_terms_of(passage.indexed for passage in record.cited) for record in (before, after))
    foreseen = _terms_of(patterns)
    return any(word <= old and not (word <= new or word <= foreseen) for word in _words(question))


def _words(question: str) -> list[set[str]]:
    """Each as its terms. Those of a Chinese question also pair characters across its words, which means nothing."""
    if not is_chinese(question):
        return [{term} for term in content_terms(question)]
    return [set(content_terms(token.text)) for token in question_tokens(question) if token.kind == "content"]


def _terms_of(texts: Iterable[str]) -> set[str]:
    return {term for text in texts for term in terms(text)}


def _crowds_out(before: Record, after: Record) -> bool:
    """Whether added searches push a source of the answer down the list. To replace a search is to mean that."""
    if not (before.searches and after.searches and before.searches[0].query == after.searches[0].query):
        return False
    best = {item.passage.id for item in (before.evidence or ())[:BEST]} & {passage.id for passage in before.cited}
    return any(item.passage.id in best for item in (after.evidence or ())[BEST:])


def _adds_a_side(before: Record, after: Record, corpus: Corpus) -> bool:
    """Whether it newly cites a passage that the template pins, or that answers one of its searches."""
    old = {passage.id for passage in before.cited}
    new = {passage.id: passage for passage in after.cited if passage.id not in old}
    if any(item.vouched and item.passage.id in new for item in after.kept):
        return True
    asked = {search.query for search in before.searches}
    for search in after.searches:
        if search.query not in asked and search.hits and (best := search.hits[0]).passage in new:
            evidence = [Evidence(new[best.passage], best.score, features=best.features)]
            if answerability.margin(search.query, QueryTerms(corpus, search.query), evidence) > 0:
                return True
    return False
