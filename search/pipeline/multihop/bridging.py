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
from search.pipeline.multihop.bridge_scoring import Anchor, Link, Linker, read_closely
from search.pipeline.multihop.comparisons import comparison
from search.pipeline.multihop.plan_state import PlanState
from search.pipeline.resources import Resources
from search.text.language import UNSPACED, is_chinese
from search.text.names import names
from search.text.terms import content_terms, terms
from search.text.values import asked_for, asks, folded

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
_MOST_FROM_READING = 1.1
_NO_SUCH_STEP = _("A search refers to #%(n)s, but no step before it has that number.")


def is_hard(trail: PlanState) -> bool:
    """Whether the question names something, and the best passage leaves part of it open."""
    question, found = trail.plan.standalone, trail.usable(trail.first)
    if not found or trail.question.depth == "deep":
        return bool(found)
    length = len(content_terms(question)) / (_TERMS_IN_CHINESE if is_chinese(question) else 1)
    if (
        not (asks(question) and _has_two_parts(question))
        or length - _TERMS_A_LOGIT * found[0].features.get("reranker", 0) < 1
    ):
        return False
    covered = QueryTerms(trail.corpus, question).coverage(found[0].passage.indexed)
    if _titles_in(trail, found) or (length >= _LONG and names(question)):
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
    read: Callable[[PlanState, str], Iterator[None]] = lambda trail, step: iter(())

    def walk(self, trail: PlanState) -> Iterator[None]:
        done: set[str] = set()
        for step in trail.in_order():
            yield from self.reach(trail, step, done)
            yield from self.read(trail, step)
            done.add(step)
            if broken := trail.plan.marks(trail[step]) - {each[1:] for each in done - {step}}:
                trail.notices += [Message(_NO_SUCH_STEP, {"n": mark}) for mark in sorted(broken) if len(mark) < 3]

    def reach(self, trail: PlanState, step: str, done: Set[str]) -> Iterator[None]:
        """Search for the step, after answering those of the steps before it that it needs."""
        for need in trail.plan.needs(trail[step]):
            if need.id in done and not need.result:
                self._hop(trail, need.id, step)
                yield
        trail.forget_if_stale(step)
        trail.search(step)

    def grow(self, trail: PlanState) -> Iterator[None]:
        if len(trail.plan.subqueries) > 1:
            return
        if self.split(trail):
            yield
        elif is_hard(trail):
            last, path = trail.first, list[Passage]()
            for enough in (_FROM_NAMED if _titles_in(trail, trail.usable(last)) else _FROM_ANY, _AGAIN):
                links = self._links(
                    trail, last, self._open_anchors(trail, last, path), {each.id for each in path}, enough
                )
                if not (trail.room and (best := _bridge(links)) and best.strength >= enough):
                    return
                if any(folded(best.name) == folded(each.result) for each in trail.plan.subqueries):
                    return
                step = trail.add(best.anchor.step.replace("{}", f"#{trail[last].number}", 1), "bridge")
                self._take(trail, last, step, links)
                last, path = step, [*path, best.anchor.passage]
                yield

    def split(self, trail: PlanState) -> bool:
        """A comparison gets a step for each side, unless one passage speaks of both."""
        found = trail.usable(trail.first)
        compared = comparison(trail.plan.standalone, _titles_in(trail, found)) if found else None
        if not compared or trail.room < len(compared.sides):
            return False
        held = set(terms(found[0].passage.indexed))
        if not compared.titled and all(held >= set(content_terms(side)) for side in compared.sides):
            return False
        for text in compared.searches:
            trail.search(trail.add(text, "side"))
        return True

    def _hop(self, trail: PlanState, need: str, step: str) -> None:
        """Answer one step with the name that leads to the best passage for another."""
        if trail[step].kind == "bridge":
            path = [item.passage for each in trail.plan.needs(trail[need]) for item in trail.usable(each.id)[:1]]
            anchors = self._open_anchors(trail, need, path)
        else:
            template = re.sub(rf"#{trail[need].number}\b", "{}", trail.plan.filled(trail[step]))
            wanted, found = QueryTerms(trail.corpus, re.sub("#[0-9]+", "", template)).weights, trail.usable(need)
            anchors = [Anchor(item.passage, item.score - found[0].score, wanted, template) for item in found[:3]]
        if _bridge(links := self._links(trail, need, anchors, set())):
            self._take(trail, need, step, links)

    def _open_anchors(self, trail: PlanState, step: str, path: Sequence[Passage]) -> list[Anchor]:
        """The step's best passages, each wanting the words of the question that it and those before it lack."""
        question, found = trail.plan.standalone, trail.usable(step)
        weights, anchors, named = QueryTerms(trail.corpus, question).weights, [], set[str]()
        for item in found[: 1 if path else _ANCHORS[trail.question.depth]]:
            held = {term for passage in (*path, item.passage) for term in terms(passage.indexed)}
            wanted = {term: idf for term, idf in weights.items() if term not in held}
            own = held.intersection(terms(" ".join(names(question))))
            if not path and not own < named:  # one that lacks a name which the best has is about something else
                named = named or own
                rest = _rest(question, weights, held, {*terms(item.passage.title)})
                anchors.append(Anchor(item.passage, item.score - found[0].score, wanted, rest))
            elif path and wanted:
                anchors.append(Anchor(item.passage, 0, wanted, _onward(trail[step].text)))
        return anchors

    def _links(
        self, trail: PlanState, need: str, anchors: Sequence[Anchor], barred: Set[int], enough: float = -99
    ) -> list[Link]:
        asked, question = trail[need], trail.plan.standalone
        # The question's own "when" is about its last hop, and not about the bridge.
        kind = None if asked.text == question or asked.kind == "bridge" else asked_for(asked.text)
        query = question if asked.kind == "bridge" else trail.query(need)
        linker = Linker(trail.corpus, trail.question.filters, question, query, kind or "name")
        also = [item.passage.id for item in trail.usable(trail.first)[:_CONSIDERED]]
        links = linker.links(anchors, also, {*barred, *trail.dismissed, *(each.passage.id for each in anchors[:1])})
        hopeful = (best := _bridge(links)) and best.strength >= enough - _MOST_FROM_READING
        return read_closely(self.resources.reranker(), links) if hopeful and trail.question.depth != "fast" else links

    def _take(self, trail: PlanState, need: str, step: str, links: Sequence[Link]) -> None:
        best = _bridge(links)
        assert best
        trail.settle(need, best.finding(trail.query(need)))
        base = trail.first if trail.usable(trail.first) else need
        plain, first = trail.search(base).hits[0].score, trail.usable(base)[0].score
        lift = plain - first  # so a hop stands by its strength, and a step that leads nowhere displaces nothing
        scores = [min(link.score + lift, -_STEP * place) for place, link in enumerate(links[:_LISTED], 1)]
        hits = tuple(_hit(link, first + score) for link, score in zip(links, scores, strict=False))
        if all(each.result for each in trail.plan.needs(trail[step])):
            trail.known[trail.query(step)] = Search(trail.query(step), trail.question.filters, hits, -scores[0])


def _bridge(links: Sequence[Link]) -> Link | None:
    """The strongest link that goes through a name."""
    return max((link for link in links if link.name), key=lambda link: link.strength, default=None)


def _hit(link: Link, score: float) -> Hit:
    features = {"link": link.strength} | ({"hop": link.ties.logit} if link.ties.read else {})
    return Hit(link.passage.id, score, features, {"link": score})


def _titles_in(trail: PlanState, found: Sequence[Evidence]) -> list[str]:
    words = folded(trail.plan.standalone)
    passages = (item.passage for item in found[:_CONSIDERED])
    return [titles.subject(each) for each in passages if titles.named(trail.corpus, words, each) >= _NAMED]


def _rest(question: str, weights: Mapping[str, float], held: Set[str], title: Set[str]) -> str:
    """The question with a `{}` in place of the weightiest stretch that the evidence has accounted for."""
    words = [(match, {*content_terms(match[0])} & weights.keys()) for match in _WORD.finditer(question)]
    telling = [(match, own) for match, own in words if own]
    runs = [list(run) for done, run in groupby(telling, lambda word: word[1] <= held) if done]
    if not runs:
        return "{} " + question
    run = max(runs, key=lambda each: sum(weights[term] for _, own in each for term in own))
    start, end = run[0][0].start(), run[-1][0].start() + len(run[-1][0][0].rstrip("?.,;:!？。，"))
    before, after = question[:start].replace("{}", "{ }"), question[end:]
    # In "the leader of Project Falcon", the name to come stands for the leader too.
    before = (_ROLE if run[0][1] <= title else _ARTICLE).sub("", before)
    return before + ("{} " if after[:1].isdigit() else "{}") + after


def _onward(step: str) -> str:
    """The words of the hop after this one: “the birthplace of #1” gives way to the next name."""
    before, *after = re.split("#[0-9]+", step, maxsplit=1)
    return _ROLE.sub("", before) + "{}" + "".join(after)
