"""Bridge scoring: the next hop is a passage that shares a name with an earlier one, and has what that one lacks.

Naming the bridge and finding the passage are one choice, so no model has to read the name off first. The weights were
fitted on the training splits of HotpotQA and MuSiQue together: see docs/evaluation.md.
"""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from search.core.corpus import Corpus
from search.core.passage import Passage
from search.core.plan import Finding
from search.core.query_terms import QueryTerms
from search.core.question import Filters
from search.inference.cache import Scorer
from search.pipeline import titles
from search.pipeline.quotes import Quote, quotes_in
from search.text.language import is_chinese, is_unspaced
from search.text.terms import terms
from search.text.values import Kind, fold_text, values

_TOP_K = 20  # by the anchor's names with the wanted words, and as many by its names alone
_MAX_TERMS = 48
_RERANK_TOP_K = 6
_MAX_NAME = 10  # Chinese characters
_MIN_RARITY, _MIN_WITHOUT_CAPITALS = 0.35, 0.7
_QUOTED = re.compile(r'"([A-Z][^"]{2,60}?)[.,]?"')  # a work's title, whose small words have no capitals
_DAMPING = 3.0  # in IDF: to have all of very little is not much


class HopFeatures(NamedTuple):
    """What speaks for a passage as the hop from an anchor."""

    base: float = 1
    anchor_score: float = 0  # below the best anchor's
    anchor_named: float = 0  # by the question
    wanted: float = 0  # share of the wanted words that it has
    wanted_in_title: float = 0
    repeats: float = 0  # share of the earlier search's words that it has
    title_mentioned: float = 0  # by the anchor
    mentions_anchor: float = 0
    mentions_asked: float = 0  # the anchor's title, which the question has anyway
    name: float = 0  # the rarity of the name that they share
    name_in_title: float = 0
    name_at_hand: float = 0  # how much of the earlier search is in the anchor's sentence with the name
    name_and_wanted: float = 0
    read: float = 0  # by the cross-encoder
    logit: float = 0


WEIGHTS = HopFeatures(
    base=-1.75,
    anchor_score=0.35,
    anchor_named=0.28,
    wanted=0.72,
    wanted_in_title=0.6,
    repeats=-0.22,
    title_mentioned=0.55,
    mentions_anchor=0.26,
    mentions_asked=-0.44,
    name=0.54,
    name_in_title=0.37,
    name_at_hand=0.28,
    name_and_wanted=0.33,
    read=0.72,
    logit=0.1,
)


@dataclass(frozen=True)
class Anchor:
    passage: Passage
    lead: float  # its score less the best anchor's
    wanted: Mapping[str, float]  # the IDF of each term that the next passage should have
    step: str  # what the cross-encoder reads beside the next passage, with a `{}` for the name


@dataclass(frozen=True)
class Link:
    anchor: Anchor
    passage: Passage
    name: str  # blank if they share none
    features: HopFeatures
    title: float  # the rarity of its title, if the question names it

    @cached_property
    def strength(self) -> float:
        return sum(weight * feature for weight, feature in zip(WEIGHTS, self.features, strict=True))

    @property
    def score(self) -> float:
        return self.strength + titles.WEIGHT * self.title

    def finding(self, query: str) -> Finding:
        source, name = self.anchor.passage, fold_text(self.name)
        quotes = quotes_in(source)
        holding = [quote for quote in quotes if quote.kind != "heading" and name in fold_text(quote.text)] or quotes
        asked = set(terms(query))
        quote = max(holding, key=lambda quote: len(asked.intersection(terms(quote.text))), default=None)
        return Finding(self.name, query, "read", source.id, source.document, quote.text if quote else source.text)


@dataclass(frozen=True)
class _Name:
    text: str
    words: str  # folded
    rarity: float
    coverage: float


class _Text:
    def __init__(self, passage: Passage) -> None:
        self.terms, self.words = set(terms(passage.indexed)), fold_text(passage.indexed)
        self.title_terms, self.title_words = set(terms(passage.title)), fold_text(passage.title)
        self.subject = fold_text(titles.subject(passage)) if titles.subject(passage).strip() else ""


class Linker:
    def __init__(self, corpus: Corpus, filters: Filters, question: str, query: str, kind: Kind = "name") -> None:
        """`query` found the anchors, and is answered by a value of that `kind`."""
        self._corpus, self._filters, self._kind = corpus, filters, kind
        self._query_terms, self._asked, self._known = QueryTerms(corpus, query), set(terms(query)), fold_text(query)
        self._question = fold_text(f"{question} | {query}")
        self._texts: dict[int, _Text] = {}

    def links(self, anchors: Sequence[Anchor], also: Sequence[int], barred: Set[int]) -> list[Link]:
        """The best link to each passage that is not barred, best first. Those in `also` are always considered."""
        return _best([link for anchor in anchors for link in self._links_from(anchor, also, barred)])

    def _links_from(self, anchor: Anchor, also: Sequence[int], barred: Set[int]) -> Iterator[Link]:
        corpus, source = self._corpus, anchor.passage
        names = self._names(source)
        # Chinese has no capitals, so any rare word of the sentences at hand may be the name.
        spoken = [quote.text for quote in self._nearest_quotes(source)] if is_chinese(source.text) else []
        words = {term for text in (*(name.text for name in names), *spoken) for term in terms(text)} - self._asked
        rare = sorted(corpus.idf(sorted(words)).items(), key=lambda item: -item[1])
        own = dict([(term, idf) for term, idf in rare if len(term) > 1 or not is_unspaced(term)][:_MAX_TERMS])
        searches = ({term: idf / 2 for term, idf in own.items()} | dict(anchor.wanted), own)
        ids = {pk for weights in searches for pk in corpus.keyword(weights, self._filters, _TOP_K)}
        for passage in corpus.passages(sorted(ids.union(also).difference(barred))):
            if passage.id != source.id:
                yield self._link(anchor, passage, names + self._subjects(passage, spoken))

    def _link(self, anchor: Anchor, passage: Passage, names: Sequence[_Name]) -> Link:
        corpus, source = self._corpus, anchor.passage
        ours, theirs = self._text(source), self._text(passage)
        # Passages of one document share their subject anyway, so its title ties nothing.
        apart = ours.subject != theirs.subject
        shared = [
            name for name in names if name.words in theirs.words and (apart or name.words not in ours.title_words)
        ]
        mentioned = apart and theirs.subject and theirs.subject in ours.words and theirs.subject not in self._known
        title = titles.rarity(corpus, terms(titles.subject(passage))) if mentioned else 0
        if self._kind == "name" and title >= _MIN_RARITY:  # “Ivo of Sorhaven”, even if the question has “Sorhaven”
            holding = (quote.text for quote in quotes_in(source) if theirs.subject in fold_text(quote.text))
            near = max(map(self._query_terms.coverage, holding), default=0)
            shared.append(_Name(titles.subject(passage), theirs.subject, title, near))
        best = max(
            shared, key=lambda name: name.rarity + name.coverage / 2 + (name.words in theirs.title_words), default=None
        )
        back, asked = bool(apart and ours.subject and ours.subject in theirs.words), ours.subject in self._known
        idf_sum = sum(anchor.wanted.values()) + _DAMPING
        wanted, in_title = (
            sum(idf for term, idf in anchor.wanted.items() if term in held) / idf_sum
            for held in (theirs.terms, theirs.title_terms)
        )
        rarity = best.rarity if best else 0
        features = HopFeatures(
            anchor_score=anchor.lead,
            anchor_named=titles.named(corpus, self._known, source),
            wanted=wanted,
            wanted_in_title=in_title,
            repeats=self._query_terms.matched_idf(theirs.terms) / (sum(self._query_terms.weights.values()) or 1),
            title_mentioned=title,
            mentions_anchor=back and not asked,
            mentions_asked=back and asked,
            name=rarity,
            name_in_title=rarity if best and best.words in theirs.title_words else 0,
            name_at_hand=best.coverage if best else 0,
            name_and_wanted=rarity * wanted,
        )
        by_title = self._kind == "name" and features.title_mentioned >= max(_MIN_RARITY, features.name_in_title)
        name = titles.subject(passage) if by_title else best.text if best else ""
        return Link(anchor, passage, name, features, titles.named(corpus, self._question, passage))

    def _names(self, passage: Passage) -> list[_Name]:
        said = [(quote.text, self._query_terms.coverage(quote.text)) for quote in quotes_in(passage)]
        candidates = [(value.text, near) for text, near in said for value in values(text) if value.kind == self._kind]
        if self._kind == "name":
            candidates += [(name, near) for text, near in said for name in _QUOTED.findall(text)]
            candidates.append((titles.subject(passage), max((near for _, near in said), default=0)))
        self._corpus.idf([term for text, _ in candidates for term in terms(text)])  # one query for all
        names = {}
        for text, near in sorted(candidates, key=lambda pair: pair[1]):
            rarity = titles.rarity(self._corpus, set(terms(text)) - self._asked)
            if rarity >= _MIN_RARITY:
                names[fold_text(text)] = _Name(text, fold_text(text), rarity, near)
        return list(names.values())

    def _nearest_quotes(self, passage: Passage) -> list[Quote]:
        return sorted(quotes_in(passage), key=lambda quote: -self._query_terms.coverage(quote.text))[:2]

    def _subjects(self, passage: Passage, spoken: Sequence[str]) -> list[_Name]:
        """In Chinese, a name is what a sentence of the next passage opens with and the anchor also says."""
        names = []
        for quote in quotes_in(passage) if spoken and self._kind == "name" else ():
            for text in spoken:
                shared = shared_opening(quote.text, text)
                pairs = [term for term in terms(shared) if len(term) == 2 and is_unspaced(term)]
                if pairs and shared.isalpha() and self._asked.isdisjoint(pairs):
                    rarity = max(titles.rarity(self._corpus, [pair]) for pair in pairs)
                    names.append(_Name(shared, fold_text(shared), rarity, self._query_terms.coverage(text)))
        return [name for name in names if name.rarity >= _MIN_WITHOUT_CAPITALS]

    def _text(self, passage: Passage) -> _Text:
        if passage.id not in self._texts:
            self._texts[passage.id] = _Text(passage)
        return self._texts[passage.id]


def shared_opening(sentence: str, text: str) -> str:
    """The most of a Chinese sentence's opening that the text also says. With no capitals, that marks a name."""
    openings = (sentence[:length] for length in range(_MAX_NAME, 1, -1))
    return next((opening for opening in openings if opening in text), "")


def rerank_links(reranker: Scorer, links: Sequence[Link]) -> list[Link]:
    """The cross-encoder reads the best few passages beside the search that their names would make."""
    chosen: dict[str, list[Link]] = {}
    for link in [link for link in links if link.name][:_RERANK_TOP_K]:
        if reranker.reads(query := link.anchor.step.replace("{}", link.name, 1)):
            chosen.setdefault(query, []).append(link)
    read = {}
    for query, own in chosen.items():
        for link, logit in zip(
            own, reranker.scores(query, [link.passage.indexed for link in own]).tolist(), strict=True
        ):
            read[link.passage.id] = replace(link, features=link.features._replace(read=1, logit=logit))
    return _best([read.get(link.passage.id, link) for link in links])


def _best(links: Sequence[Link]) -> list[Link]:
    best: dict[int, Link] = {}
    for link in sorted(links, key=lambda link: -link.score):
        best.setdefault(link.passage.id, link)
    return list(best.values())
