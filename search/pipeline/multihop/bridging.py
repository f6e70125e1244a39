"""Multi-hop retrieval with no language model: split a comparison, and follow a bridge entity to the next passage."""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from statistics import fmean

from search.core.evidence import Hit, Search
from search.core.passage import Passage
from search.core.query_terms import QueryTerms
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline import titles
from search.pipeline.multihop.bridge_scoring import Anchor, Link, Linker, rerank_links
from search.pipeline.multihop.comparisons import split_comparison
from search.pipeline.multihop.hop_decision import CONSIDERED, strength_needed
from search.pipeline.multihop.plan_state import PlanState
from search.pipeline.resources import Resources
from search.text.language import UNSPACED, is_chinese
from search.text.names import names
from search.text.terms import content_terms, terms
from search.text.values import expected_answer_type, fold_text

_ANCHORS = {"fast": 1, "auto": 3, "deep": 4}
_LISTED = 10  # of a hop's passages
_NAMED = 0.6  # the rarity at which a title in the question names its document
_STEP = 0.01  # keeps hops in their order where they would all outscore the passage that led to them
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
# Strengths of link: what nearly any passage has, and what is too rare to look for.
_COMMON, _RARE = -0.5, 1.2
# And what earns a hop: at depth `deep` in any case, a second time, and at the least from the sides of a comparison.
_DEEP, _AGAIN, _FROM_SIDES = 0.0, 0.5, 1.0
_MAX_RERANK_GAIN = 1.1
_NO_SUCH_STEP = _("A search refers to #%(n)s, but no step before it has that number.")


@dataclass(frozen=True)
class RuleChain:
    resources: Resources
    # May answer a step just searched for.
    read: Callable[[PlanState, str], Iterator[None]] = lambda state, step: iter(())

    def walk(self, state: PlanState) -> Iterator[None]:
        done: set[str] = set()
        for step in state.in_order():
            yield from self.search_step(state, step, done)
            yield from self.read(state, step)
            done.add(step)
            if broken := state.plan.marks(state[step]) - {earlier[1:] for earlier in done - {step}}:
                state.notices += [Message(_NO_SUCH_STEP, {"n": mark}) for mark in sorted(broken) if len(mark) < 3]

    def search_step(self, state: PlanState, step: str, done: Set[str]) -> Iterator[None]:
        """Search for the step, after answering those of the steps before it that it needs."""
        for need in state.plan.needs(state[step]):
            if need.id in done and not need.result:
                self._hop(state, need.id, step)
                yield
        state.forget_if_stale(step)
        if state[step].kind == "bridge" and state.query(step) not in state.known:
            _search_from_answer(state, step)
        state.search(step)

    def expand(self, state: PlanState) -> Iterator[None]:
        if len(state.plan.subqueries) > 1:
            return
        if self.split(state):
            yield
            yield from self.hop_from_sides(state)
        else:
            yield from self._hop_from_question(state)

    def split(self, state: PlanState) -> bool:
        """A comparison gets a step for each side, unless one passage speaks of both."""
        ranked = state.usable(state.first)
        compared = split_comparison(state.plan.standalone, _titles_named(state)) if ranked else None
        if not compared or state.room < len(compared.sides):
            return False
        held = set(terms(ranked[0].passage.indexed))
        if not compared.titled and all(held >= set(content_terms(side)) for side in compared.sides):
            return False
        for text in compared.searches:
            state.search(state.add(text, "side"))
        return True

    def hop_from_sides(self, state: PlanState) -> Iterator[None]:
        """A comparison asks the same of each side, so either all of them hop or none does."""
        sides = [step.id for step in state.plan.subqueries if step.kind == "side"]
        needed = max(_FROM_SIDES, fmean(strength_needed(state, side) for side in sides))
        if needed > _RARE:
            return
        barred = {item.passage.id for side in sides for item in state.usable(side)[:1]}
        links = {side: self._links(state, side, _open_anchors(state, side, []), barred, needed) for side in sides}
        bridges = [bridge for side in sides if (bridge := _best_bridge(links[side]))]
        adds_to_sides = len(bridges) == len(sides) and any(bridge.features.wanted for bridge in bridges)
        if adds_to_sides and fmean(bridge.strength for bridge in bridges) >= needed:
            for side in sides:
                if _add_hop(state, side, links[side]):
                    yield

    def needs_hops(self, state: PlanState) -> bool:
        """For a chain that finds its own way, and needs no link by name where the question plainly wants a hop."""
        needed = strength_needed(state, state.first)
        if state.question.depth == "deep" or needed <= _COMMON:
            return bool(state.usable(state.first))
        return needed <= _RARE and self.first_bridge(state, needed) is not None

    def first_bridge(self, state: PlanState, needed: float) -> Link | None:
        """The best link from the question's own evidence, if it is so strong."""
        best = _best_bridge(self._links(state, state.first, _open_anchors(state, state.first, []), set(), needed))
        return best if best and best.strength >= needed else None

    def _hop_from_question(self, state: PlanState) -> Iterator[None]:
        last, path = state.first, list[Passage]()
        first = strength_needed(state, last)
        for needed in (min(first, _DEEP) if state.question.depth == "deep" else first, _AGAIN):
            if needed > _RARE:
                return
            anchors = _open_anchors(state, last, path)
            links = self._links(state, last, anchors, {passage.id for passage in path}, needed)
            if not ((best := _best_bridge(links)) and best.strength >= needed and _add_hop(state, last, links)):
                return
            last, path = state.plan.subqueries[-1].id, [*path, best.anchor.passage]
            yield

    def _hop(self, state: PlanState, need: str, step: str) -> None:
        """Answer one step with the name that leads to the best passage for another."""
        if state[step].kind == "bridge":
            path = [item.passage for earlier in state.plan.needs(state[need]) for item in state.usable(earlier.id)[:1]]
            anchors = _open_anchors(state, need, path)
        else:
            template = re.sub(rf"#{state[need].number}\b", "{}", state.plan.filled(state[step]))
            wanted, ranked = QueryTerms(state.corpus, re.sub("#[0-9]+", "", template)).weights, state.usable(need)
            anchors = [Anchor(item.passage, item.score - ranked[0].score, wanted, template) for item in ranked[:3]]
        if _best_bridge(links := self._links(state, need, anchors, set())):
            _record_hop(state, need, step, links)

    def _links(
        self, state: PlanState, need: str, anchors: Sequence[Anchor], barred: Set[int], enough: float = -99
    ) -> list[Link]:
        step, question = state[need], _asked(state, need)
        # The question's own "when" is about its last hop, and not about the bridge.
        kind = None if step.text == question or step.kind == "bridge" else expected_answer_type(step.text)
        query = question if step.kind == "bridge" else state.query(need)
        linker = Linker(state.corpus, state.question.filters, question, query, kind or "name")
        also = [item.passage.id for item in state.usable(state.first)[:CONSIDERED]]
        links = linker.links(anchors, also, {*barred, *state.dismissed, *(anchor.passage.id for anchor in anchors[:1])})
        hopeful = (best := _best_bridge(links)) and best.strength >= enough - _MAX_RERANK_GAIN
        return rerank_links(self.resources.reranker(), links) if hopeful and state.question.depth != "fast" else links


def _asked(state: PlanState, step: str) -> str:
    """What a hop from the step is to answer."""
    return state[step].text if state[step].kind == "side" else state.plan.standalone


def _open_anchors(state: PlanState, step: str, path: Sequence[Passage]) -> list[Anchor]:
    """The step's best passages, each wanting the words of the question that it and those before it lack."""
    question, ranked = _asked(state, step), state.usable(step)
    weights, anchors, named = QueryTerms(state.corpus, question).weights, [], set[str]()
    for item in ranked[: 1 if path or state[step].kind == "side" else _ANCHORS[state.question.depth]]:
        held = {term for passage in (*path, item.passage) for term in terms(passage.indexed)}
        wanted = {term: idf for term, idf in weights.items() if term not in held}
        own, search = held.intersection(terms(" ".join(names(question)))), "{} " + _open_words(question, held)
        if not path and not own < named:  # one that lacks a name which the best has is about something else
            named = named or own
            anchors.append(Anchor(item.passage, item.score - ranked[0].score, wanted, search))
        elif path and wanted:
            anchors.append(Anchor(item.passage, 0, wanted, search))
    return anchors


def _open_words(question: str, held: Set[str]) -> str:
    """The question less the words that the evidence has accounted for. It is no sentence, so only models read it."""
    rest = _WORD.sub(lambda word: "" if (own := content_terms(word[0])) and held >= set(own) else word[0], question)
    return " ".join(rest.split())


def _add_hop(state: PlanState, need: str, links: Sequence[Link]) -> bool:
    """Its text is the name and then the whole question, which can be read however the question was put."""
    best, question, mark = _best_bridge(links), state.plan.standalone, f"#{state[need].number}"
    assert best
    followed = any(fold_text(best.name) == fold_text(other.result) for other in state.plan.subqueries)
    if followed or not state.room or re.search(rf"{mark}\b", question):  # there the mark is just text
        return False
    step = state.add(f"{mark}{'：' if is_chinese(question) else ': '}{question}", "bridge")
    _record_hop(state, need, step, links)
    return True


def _record_hop(state: PlanState, need: str, step: str, links: Sequence[Link]) -> None:
    best = _best_bridge(links)
    assert best
    state.settle(need, best.finding(state.query(need)))
    base = state.first if state.usable(state.first) else need
    plain, first = state.search(base).hits[0].score, state.usable(base)[0].score
    offset = plain - first  # so a hop stands by its strength, and a step that leads nowhere displaces nothing
    scores = [min(link.score + offset, -_STEP * place) for place, link in enumerate(links[:_LISTED], 1)]
    hits = tuple(_hit(link, first + score) for link, score in zip(links, scores, strict=False))
    if all(earlier.result for earlier in state.plan.needs(state[step])):
        state.known[state.query(step)] = Search(state.query(step), state.question.filters, hits, -scores[0])


def _search_from_answer(state: PlanState, step: str) -> None:
    """Hop through a name that someone gave: search for it with what the earlier step's best passage leaves open."""
    need, query = next(iter(state.plan.needs(state[step])), None), state.query(step)
    if not (need and need.result):
        return
    best = (item.passage for item in state.usable(need.id)[:1])
    start = [passage for passage in best if fold_text(titles.subject(passage)) != fold_text(need.result)]
    rest = _open_words(_asked(state, need.id), {term for passage in start for term in terms(passage.indexed)})
    search = state.seek(f"{need.result} {rest} {state[step].answer}".strip(), state[step])
    onward = tuple(hit for hit in search.hits if all(hit.passage != passage.id for passage in start))
    state.known[query] = replace(search, query=query, hits=onward)


def _best_bridge(links: Sequence[Link]) -> Link | None:
    """The strongest link that goes through a name."""
    return max((link for link in links if link.name), key=lambda link: link.strength, default=None)


def _hit(link: Link, score: float) -> Hit:
    features = {"link": link.strength} | ({"hop": link.features.logit} if link.features.read else {})
    return Hit(link.passage.id, score, features, {"link": score})


def _titles_named(state: PlanState) -> list[str]:
    words = fold_text(state.plan.standalone)
    passages = (item.passage for item in state.usable(state.first)[:CONSIDERED])
    return [titles.subject(passage) for passage in passages if titles.named(state.corpus, words, passage) >= _NAMED]
