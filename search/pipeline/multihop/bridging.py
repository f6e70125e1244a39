"""Multi-hop retrieval by rule: split a comparison, or follow a bridge entity from the first evidence to the next."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import groupby

from search.core.evidence import Evidence, Hit, Search
from search.core.passage import Passage
from search.core.query_terms import QueryTerms
from search.messages import Message
from search.messages import gettext_noop as _
from search.pipeline import titles
from search.pipeline.multihop.bridge_scoring import Anchor, Link, Linker, rerank_links
from search.pipeline.multihop.comparisons import split_comparison
from search.pipeline.multihop.plan_state import PlanState
from search.pipeline.resources import Resources
from search.text.language import UNSPACED, is_chinese
from search.text.names import names
from search.text.terms import content_terms, terms
from search.text.values import expected_answer_type, fold_text, is_question

_ANCHORS = {"fast": 1, "auto": 3, "deep": 4}
_CONSIDERED, _LISTED = 20, 10  # of the earlier search's passages, and of a hop's
_NAMED = 0.6  # the rarity at which a title in the question names its document
_STEP = 0.01  # keeps hops in their order where they would all outscore the passage that led to them
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_NESTED = re.compile(r"\bthe \w+(?:er|or|ent) of the\b|\bthe (?:person|one|company|team) (?:who|that)\b")
_ARTICLE = re.compile(r"(?:\b(?:the|an?) )?[\"“《]?\Z", re.IGNORECASE)
_ROLE = re.compile(rf"(?:\bthe \w+ (?:of|(?:who|that|which) \w+) )?{_ARTICLE.pattern}", re.IGNORECASE)
# Shares of the question that the best passage has, above which there is nothing left to look for.
_COVERED, _COVERED_IF_NAMED = 0.75, 0.97
_TERMS_A_LOGIT, _TERMS_IN_CHINESE = 0.5, 5  # a short question that the best passage answers well has one step
# The strength of link that earns a hop: from a document that the question names, from any other, and for a further one.
_FROM_NAMED, _FROM_ANY, _AGAIN = -0.6, 0.0, 0.2
_LONG = 8  # terms: one passage seldom answers so much, however many of the words it has
_MAX_RERANK_GAIN = 1.1
_NO_SUCH_STEP = _("A search refers to #%(n)s, but no step before it has that number.")


def needs_hops(state: PlanState) -> bool:
    """Whether the question names something, and the best passage leaves part of it open."""
    question, ranked = state.plan.standalone, state.usable(state.first)
    if not ranked or state.question.depth == "deep":
        return bool(ranked)
    length = len(content_terms(question)) / (_TERMS_IN_CHINESE if is_chinese(question) else 1)
    if (
        not (is_question(question) and _has_two_parts(question))
        or length - _TERMS_A_LOGIT * ranked[0].features.get("reranker", 0) < 1
    ):
        return False
    covered = QueryTerms(state.corpus, question).coverage(ranked[0].passage.indexed)
    if _titles_in(state, ranked) or (length >= _LONG and names(question)):
        return covered < _COVERED_IF_NAMED
    return covered < _COVERED and (bool(names(question) or _NESTED.search(question)) or is_chinese(question))


def _has_two_parts(question: str) -> bool:
    """To ask one thing about a name is one step, and a hop could only answer it about something else."""
    if is_chinese(question):
        return bool(re.search("[的所]", question))
    return len(set(content_terms(question)) - set(terms(" ".join(names(question))))) > 1 or len(names(question)) > 1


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
        state.search(step)

    def expand(self, state: PlanState) -> Iterator[None]:
        if len(state.plan.subqueries) > 1:
            return
        if self.split(state):
            yield
        elif needs_hops(state):
            last, path = state.first, list[Passage]()
            for enough in (_FROM_NAMED if _titles_in(state, state.usable(last)) else _FROM_ANY, _AGAIN):
                links = self._links(
                    state, last, self._open_anchors(state, last, path), {passage.id for passage in path}, enough
                )
                if not (state.room and (best := _best_bridge(links)) and best.strength >= enough):
                    return
                if any(fold_text(best.name) == fold_text(other.result) for other in state.plan.subqueries):
                    return
                step = state.add(best.anchor.step.replace("{}", f"#{state[last].number}", 1), "bridge")
                self._record_hop(state, last, step, links)
                last, path = step, [*path, best.anchor.passage]
                yield

    def split(self, state: PlanState) -> bool:
        """A comparison gets a step for each side, unless one passage speaks of both."""
        ranked = state.usable(state.first)
        compared = split_comparison(state.plan.standalone, _titles_in(state, ranked)) if ranked else None
        if not compared or state.room < len(compared.sides):
            return False
        held = set(terms(ranked[0].passage.indexed))
        if not compared.titled and all(held >= set(content_terms(side)) for side in compared.sides):
            return False
        for text in compared.searches:
            state.search(state.add(text, "side"))
        return True

    def _hop(self, state: PlanState, need: str, step: str) -> None:
        """Answer one step with the name that leads to the best passage for another."""
        if state[step].kind == "bridge":
            path = [item.passage for earlier in state.plan.needs(state[need]) for item in state.usable(earlier.id)[:1]]
            anchors = self._open_anchors(state, need, path)
        else:
            template = re.sub(rf"#{state[need].number}\b", "{}", state.plan.filled(state[step]))
            wanted, ranked = QueryTerms(state.corpus, re.sub("#[0-9]+", "", template)).weights, state.usable(need)
            anchors = [Anchor(item.passage, item.score - ranked[0].score, wanted, template) for item in ranked[:3]]
        if _best_bridge(links := self._links(state, need, anchors, set())):
            self._record_hop(state, need, step, links)

    def _open_anchors(self, state: PlanState, step: str, path: Sequence[Passage]) -> list[Anchor]:
        """The step's best passages, each wanting the words of the question that it and those before it lack."""
        question, ranked = state.plan.standalone, state.usable(step)
        weights, anchors, named = QueryTerms(state.corpus, question).weights, [], set[str]()
        for item in ranked[: 1 if path else _ANCHORS[state.question.depth]]:
            held = {term for passage in (*path, item.passage) for term in terms(passage.indexed)}
            wanted = {term: idf for term, idf in weights.items() if term not in held}
            own = held.intersection(terms(" ".join(names(question))))
            if not path and not own < named:  # one that lacks a name which the best has is about something else
                named = named or own
                rest = _residual_query(question, weights, held, {*terms(item.passage.title)})
                anchors.append(Anchor(item.passage, item.score - ranked[0].score, wanted, rest))
            elif path and wanted:
                anchors.append(Anchor(item.passage, 0, wanted, _next_query(state[step].text)))
        return anchors

    def _links(
        self, state: PlanState, need: str, anchors: Sequence[Anchor], barred: Set[int], enough: float = -99
    ) -> list[Link]:
        asked, question = state[need], state.plan.standalone
        # The question's own "when" is about its last hop, and not about the bridge.
        kind = None if asked.text == question or asked.kind == "bridge" else expected_answer_type(asked.text)
        query = question if asked.kind == "bridge" else state.query(need)
        linker = Linker(state.corpus, state.question.filters, question, query, kind or "name")
        also = [item.passage.id for item in state.usable(state.first)[:_CONSIDERED]]
        links = linker.links(anchors, also, {*barred, *state.dismissed, *(anchor.passage.id for anchor in anchors[:1])})
        hopeful = (best := _best_bridge(links)) and best.strength >= enough - _MAX_RERANK_GAIN
        return rerank_links(self.resources.reranker(), links) if hopeful and state.question.depth != "fast" else links

    def _record_hop(self, state: PlanState, need: str, step: str, links: Sequence[Link]) -> None:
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


def _best_bridge(links: Sequence[Link]) -> Link | None:
    """The strongest link that goes through a name."""
    return max((link for link in links if link.name), key=lambda link: link.strength, default=None)


def _hit(link: Link, score: float) -> Hit:
    features = {"link": link.strength} | ({"hop": link.features.logit} if link.features.read else {})
    return Hit(link.passage.id, score, features, {"link": score})


def _titles_in(state: PlanState, ranked: Sequence[Evidence]) -> list[str]:
    words = fold_text(state.plan.standalone)
    passages = (item.passage for item in ranked[:_CONSIDERED])
    return [titles.subject(passage) for passage in passages if titles.named(state.corpus, words, passage) >= _NAMED]


def _residual_query(question: str, weights: Mapping[str, float], held: Set[str], title: Set[str]) -> str:
    """The question with a `{}` in place of the weightiest stretch that the evidence has accounted for."""
    words = [(match, {*content_terms(match[0])} & weights.keys()) for match in _WORD.finditer(question)]
    telling = [(match, own) for match, own in words if own]
    runs = [list(run) for done, run in groupby(telling, lambda word: word[1] <= held) if done]
    if not runs:
        return "{} " + question
    run = max(runs, key=lambda stretch: sum(weights[term] for _, own in stretch for term in own))
    start, end = run[0][0].start(), run[-1][0].start() + len(run[-1][0][0].rstrip("?.,;:!？。，"))
    before, after = question[:start].replace("{}", "{ }"), question[end:]
    # In "the leader of Project Falcon", the name to come stands for the leader too.
    before = (_ROLE if run[0][1] <= title else _ARTICLE).sub("", before)
    return before + ("{} " if after[:1].isdigit() else "{}") + after


def _next_query(step: str) -> str:
    """The words of the hop after this one: “the birthplace of #1” gives way to the next name."""
    before, *after = re.split("#[0-9]+", step, maxsplit=1)
    return _ROLE.sub("", before) + "{}" + "".join(after)
