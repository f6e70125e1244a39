"""The quotes that answer a multi-hop question: a sentence or two for each step, in the order of the hops."""

from collections.abc import Callable, Iterator, Sequence

from search.core.evidence import Evidence
from search.core.glossary import Glossary
from search.core.plan import Plan, Subquery
from search.pipeline.answer import answerability
from search.pipeline.quotes import Quote, quotes_in
from search.pipeline.titles import subject
from search.text.values import fold_text

Reader = Callable[[str, Sequence[Evidence]], list[Quote]]  # from a query and its passages to their best sentences


def chain_quotes(
    plan: Plan, evidence: Sequence[Evidence], read: Reader, is_barred: Callable[[Quote], bool], glossary: Glossary
) -> list[Quote]:
    """Nothing, unless a step beyond the question itself is answered."""
    quotes: list[Quote] = []
    reached = False
    for step in plan.subqueries:
        own = evidence_for(step, plan, evidence)
        whole = step.text == plan.standalone
        sources = [quote for quote in _source_of(step, evidence) if not is_barred(quote)][:1]
        if step.kind == "side":
            own = sorted(own, key=lambda item: (not item.vouched, item.subqueries[:1] != (step.id,)))[:2]
        elif whole and any(other.kind == "side" for other in plan.subqueries):  # the sides speak for the rest
            own = [item for item in own if item.vouched or (item is evidence[0] and item.subqueries[:1] == (step.id,))]
        if sources and (step.kind == "node" or not (whole or step.kind)):
            chosen = sources
        else:
            chosen = read(plan.query(step), own) if own else []
        if step.answer:  # the user's word stands, and only a source that agrees is quoted for it
            chosen = [quote for quote in chosen if fold_text(step.answer) in fold_text(quote.text)]
        reached = reached or (bool(chosen) and not whole)
        quotes += [*chosen, *sources]
    # Steps that were guessed have lost their way if they never meet a name of the question.
    passages = [quote.passage for quote in quotes]
    question = glossary.worded_for(plan.standalone, [passage.indexed for passage in passages])
    lost = not plan.edited and answerability.missing_entities(question, passages)
    if lost or not reached:
        return []
    path = [step.found.passage for step in plan.subqueries if step.found]
    order = list(dict.fromkeys((*path, *(quote.passage.id for quote in quotes))))
    distinct = dict.fromkeys((*quotes, *_introductions(quotes)))
    return sorted(distinct, key=lambda quote: (order.index(quote.passage.id), quote.start))


def evidence_for(step: Subquery, plan: Plan, evidence: Sequence[Evidence]) -> list[Evidence]:
    """A passage that the user vouched for outweighs all others, so it answers only the search that it suits best."""
    first = [plan.subqueries[0].id]
    return [item for item in evidence if step.id in (item.subqueries or first)[: 1 if item.vouched else None]]


def _source_of(step: Subquery, evidence: Sequence[Evidence]) -> list[Quote]:
    """The sentence that the step's answer was read from."""
    if not (finding := step.found):
        return []
    passages = [item.passage for item in evidence if item.passage.id == finding.passage]
    return [quote for passage in passages for quote in quotes_in(passage) if quote.text == finding.quote]


def _introductions(quotes: Sequence[Quote]) -> Iterator[Quote]:
    """Beside other documents' sentences, “it” and “the project” need the sentence that names their own subject."""
    for passage in dict.fromkeys(quote.passage for quote in quotes):
        name = fold_text(subject(passage))
        if name.strip() and not any(name in fold_text(quote.text) for quote in quotes if quote.passage == passage):
            yield from [quote for quote in quotes_in(passage) if quote.whole and name in fold_text(quote.text)][:1]
