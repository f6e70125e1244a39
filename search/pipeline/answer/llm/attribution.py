"""Attribution: the words of the sources that support a sentence. A model's own citations are only a first guess."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from search.core.evidence import Citation
from search.core.passage import Passage
from search.text.content_words import content_words
from search.text.language import foreign_share, is_chinese
from search.text.names import names
from search.text.numbers import offered_numbers, stated_numbers
from search.text.sentences import spans

Similarity = Callable[[str, Sequence[str]], Sequence[float]]

# Shares of a sentence's terms that its quotes must hold.
CITED = 0.5  # to keep the model's citation
UNCITED = 0.65  # to give one that the model did not
BEYOND_QUESTION = 1 / 3  # of the terms that are not the question's: repeating the question proves nothing
BETTER = 0.25  # by which another source must beat the cited one to replace it
# Cosines across languages.
CITED_COSINE = 0.5
UNCITED_COSINE = 0.65

MAX_QUOTE_SENTENCES = 3  # sentences
MAX_QUOTES = 4
MAX_EMBEDDED = 32

_NOT_SAID = re.compile(r"\A\s*(?:\d{1,3}[.)、]|[-*+>#]+)\s+|^\s*(?:```|~~~).*|(?<=\])\([^\s()]*\)", re.MULTILINE)
_YES_OR_NO = re.compile(r"\W*(?:yes|no|是的?|不是|对|否|可以|不可以|有|没有)\W*", re.IGNORECASE)
_NAME = re.compile(r"(?<=[\w,;] )[A-Z][a-z]{2,}\b|\A[A-Z][a-z]{2,}(?= [A-Z][a-z])")
_DENIED = re.compile(
    r"(?:\b(?:cannot|not|never)|n['’]t) (?:(?:be|been|a|an|the|yet) )?(?!only|just|until)(?P<english>\w+)"
    r"|(?:没有|不能|不可以?|不会|不是|无法|[不没未])(?![仅但过少同久断错来])(?P<chinese>\w{2})",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"\b(?:no|not|never|none|nor|cannot|without|only|except|un\w+|non\w+)\b|n['’]t\b|[不没未无非仅只禁]", re.I
)
_FILLER = content_words(
    "according based source passage answer mention state provided however therefore additionally yes"
)


@dataclass(frozen=True)
class _Claim:
    text: str
    terms: frozenset[str]
    numbers: frozenset[Decimal]
    names: frozenset[str]


@dataclass(frozen=True)
class _Quote:
    source: "_Source"
    text: str
    length: int  # in sentences
    own: frozenset[str]
    terms: frozenset[str]  # with those of the title and heading, which a sentence of the passage takes for granted
    numbers: frozenset[Decimal]


class _Source:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.label = f"{passage.title}\n{passage.heading}\n{passage.date or ''}"

    @cached_property
    def terms(self) -> frozenset[str]:
        return content_words(f"{self.label}\n{self.passage.text}")

    @cached_property
    def language(self) -> tuple[bool, bool]:
        return _language(self.passage.text)

    @cached_property
    def quotes(self) -> list[_Quote]:
        text, label, label_numbers = self.passage.text, content_words(self.label), offered_numbers(self.label)
        parts = [
            (start, end, content_words(text[start:end]), offered_numbers(text[start:end])) for start, end in spans(text)
        ]
        quotes = []
        for first, (start, *_rest) in enumerate(parts):
            own: frozenset[str] = frozenset()
            numbers = label_numbers
            for length, (_start, end, more, more_numbers) in enumerate(parts[first : first + MAX_QUOTE_SENTENCES], 1):
                own, numbers = own | more, numbers | more_numbers
                quotes.append(_Quote(self, text[start:end], length, own, own | label, numbers))
        return quotes


class Attributor:
    """Checks sentences against the sources of one prompt, which are numbered from 1."""

    def __init__(self, question: str, passages: Sequence[Passage], similarity: Similarity | None = None) -> None:
        self._question = question
        self._asked = content_words(question)
        self._sources = [_Source(passage) for passage in passages]
        self._similarity = similarity
        # The question's names, as far as any source has them.
        self._subjects = content_words(" ".join(names(question))) & frozenset().union(*(s.terms for s in self._sources))

    def citations(self, sentence: str, numbers: Sequence[int]) -> tuple[Citation, ...]:
        cited = [self._sources[number - 1] for number in numbers if 0 < number <= len(self._sources)]
        if _YES_OR_NO.fullmatch(sentence):
            sentence = self._question if cited else ""
        claim = self._claim(sentence)
        if not claim.terms:
            return ()
        quotes = self._lexical_support(claim, cited) or self._cross_lingual_support(claim, cited)
        if sentence != self._question and _contradicts(claim, quotes):
            return ()
        return tuple(dict.fromkeys(Citation(quote.source.passage.id, quote.text) for quote in quotes))

    def _claim(self, sentence: str) -> _Claim:
        text = _NOT_SAID.sub("", sentence)
        added = content_words(" ".join(_NAME.findall(text.replace("*", "")))) - self._asked - _FILLER
        return _Claim(text, content_words(text) - _FILLER, stated_numbers(text), added)

    def _lexical_support(self, claim: _Claim, cited: list[_Source]) -> list[_Quote]:
        best = {source: quote for source in self._sources if (quote := self._best(claim, source.quotes, []))}
        kept = [best[source] for source in cited if source in best and self._supports(claim, [best[source]], CITED)]
        kept = self._extend_support(claim, kept, cited)
        alone = [quote for quote in best.values() if self._supports(claim, [quote], UNCITED)]
        rival = self._best(claim, alone, [])
        beaten = (
            rival is not None and _term_coverage(claim.terms, [rival]) >= _term_coverage(claim.terms, kept) + BETTER
        )
        if self._supports(claim, kept, CITED) and not beaten:
            return kept
        if rival:
            return [rival]
        together = self._extend_support(claim, [], self._sources)[:2]  # more, and any words can be found somewhere
        return together if self._supports(claim, together, UNCITED + BETTER / 2) else []

    def _extend_support(self, claim: _Claim, chosen: list[_Quote], sources: list[_Source]) -> list[_Quote]:
        """With further quotes for what the chosen ones leave out: a sentence may join facts from several places."""
        chosen = list(chosen)
        candidates = [quote for source in sources for quote in source.quotes]
        while len(chosen) < MAX_QUOTES and (quote := self._best(claim, candidates, chosen)):
            gain = len(claim.terms.difference(*(other.terms for other in chosen)) & quote.terms)
            settles = (
                _missing_numbers(claim, [*chosen, quote]) < _missing_numbers(claim, chosen)
                and len(claim.terms & quote.own) > 2
            )
            if chosen and gain < max(2, len(claim.terms) / 6) and not settles:
                break
            chosen.append(quote)
        return chosen

    def _best(self, claim: _Claim, quotes: Sequence[_Quote], chosen: list[_Quote]) -> _Quote | None:
        """The quote that adds most to those chosen; a shorter one, then one nearer the question, if they tie."""
        wanted = claim.terms.difference(*(quote.terms for quote in chosen))

        def score(quote: _Quote) -> float:
            share = (len(wanted & quote.terms) + 0.1 * len(wanted & quote.own)) / len(claim.terms)
            near = len(self._asked & quote.own) / max(1, len(self._asked))
            return share - 0.3 * _missing_numbers(claim, [*chosen, quote]) - 0.12 * quote.length + 0.05 * near

        def adds(quote: _Quote) -> bool:
            return bool(wanted & quote.own) or (not chosen and bool(claim.numbers & quote.numbers))

        return max(filter(adds, quotes), key=score, default=None)

    def _supports(self, claim: _Claim, quotes: list[_Quote], share: float) -> bool:
        if (
            not quotes
            or _missing_numbers(claim, quotes)
            or claim.names.difference(*(quote.source.terms for quote in quotes))
        ):
            return False
        subjects = self._subjects & claim.terms
        if subjects and all(subjects.isdisjoint(quote.source.terms) for quote in quotes):
            return False  # the words fit, but the passage is about something else
        # A number counts as found however it is written.
        terms = frozenset(term for term in claim.terms if not stated_numbers(term))
        beyond = _term_coverage(terms - self._asked, quotes, len(claim.numbers - offered_numbers(self._question)))
        return _term_coverage(terms, quotes, len(claim.numbers)) >= share and beyond >= BEYOND_QUESTION

    def _cross_lingual_support(self, claim: _Claim, cited: list[_Source]) -> list[_Quote]:
        language = _language(claim.text)
        foreign = [source for source in self._sources if source.language != language]
        named = [source for source in cited if source in foreign]
        if self._similarity is None:
            return [quote for source in named if (quote := _match_untranslated(claim, source))]
        kept = [quote for source in named if (quote := _nearest(claim, [source], self._similarity, CITED_COSINE))]
        others = [source for source in foreign if source not in named]
        if not kept and (quote := _nearest(claim, others, self._similarity, UNCITED_COSINE)):
            return [quote]
        return kept


def _contradicts(claim: _Claim, quotes: list[_Quote]) -> bool:
    """Whether one of them denies the very word that the other uses, with no denial in it at all."""
    quoted = " ".join(quote.text for quote in quotes)
    for denying, plain in ((claim.text, quoted), (quoted, claim.text)):
        affirmed = content_words(_DENIED.sub(" ", denying))
        denied = content_words(" ".join(match["english"] or match["chinese"] for match in _DENIED.finditer(denying)))
        if not _DENIAL.search(plain) and (denied - affirmed) and denied - affirmed <= content_words(plain):
            return True
    return False


def _nearest(claim: _Claim, sources: list[_Source], similarity: Similarity, least: float) -> _Quote | None:
    longest = 2 if len(sources) == 1 else 1
    quotes = [
        q for source in sources for q in source.quotes if q.length <= longest and not _missing_numbers(claim, [q])
    ]
    quotes = sorted(quotes, key=lambda quote: quote.length)[:MAX_EMBEDDED]
    if not quotes:
        return None
    scored = zip(similarity(claim.text, [quote.text for quote in quotes]), quotes, strict=True)
    close = [(cosine - 0.05 * quote.length, quote) for cosine, quote in scored if cosine >= least]
    return max(close, key=lambda pair: pair[0])[1] if close else None


def _match_untranslated(claim: _Claim, source: _Source) -> _Quote | None:
    """With no embedder, all there is to compare is what translation leaves alone: numbers and untranslated names."""

    def anchors(quote: _Quote) -> int:
        return len(claim.terms & quote.own) + len(claim.numbers & offered_numbers(quote.text))

    quotes = [quote for quote in source.quotes if not _missing_numbers(claim, [quote]) and anchors(quote)]
    return max(quotes, key=lambda quote: (anchors(quote), -quote.length), default=None)


def _term_coverage(terms: frozenset[str], quotes: list[_Quote], matched: int = 0) -> float:
    total = len(terms) + matched
    return 1 - len(terms.difference(*(quote.terms for quote in quotes))) / total if total else 1.0


def _missing_numbers(claim: _Claim, quotes: list[_Quote]) -> int:
    """How many of the claim's numbers no quote gives."""
    return len(claim.numbers.difference(*(quote.numbers for quote in quotes)))


def _language(text: str) -> tuple[bool, bool]:
    chinese = is_chinese(text)
    return chinese, chinese or foreign_share(text) > 0.5
