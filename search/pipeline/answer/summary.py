"""Extractive summaries: find the document that is meant, then its key passages and sentences."""

import re
from collections.abc import Sequence

import numpy as np

from search.core.corpus import Corpus, Titled
from search.core.edits import Length
from search.core.evidence import Evidence
from search.core.passage import Passage
from search.core.question import Question
from search.core.vectors import Floats
from search.inference.encoder import Encoder, Unavailable
from search.pipeline.quotes import Quote, quotes_in
from search.text.terms import content_terms, terms

_REQUEST = re.compile(
    r"^\W*(?:please |(?:can|could|would) you (?:please )?|give me |write |provide |i (?:want|need) )*"
    r"(?:summari[sz]e|sum up|tl;?dr|(?:an? |the )?(?:\w+ )?(?:summary|overview|gist)(?= of\b|\W*$))"
    r"|^\W*what(?:'s| is| are) (?:the )?(?:key|main) (?:points|ideas|takeaways|findings)(?= of\b| in\b|\W*$)"
    r"|^\W*what(?:'s| is| are) (?=.+ about\W*$)"
    r"|^\W*(?:请|帮我|给我|麻烦|简要|简单|地)*(?:总结|總結|概括|概述|归纳|摘要)(?:一下)?"
    r"|(?:总结|概括|概述)一下\W*$|的?(?:主要内容|摘要|要点|大意)(?:是什么|有哪些)?\W*$|(?:主要)?[讲说][了的]是?些?什么\W*$",
    re.IGNORECASE,
)
# Words for a document that do not tell which one.
_ANY_DOCUMENT = re.compile(
    r"\b(?:please|briefly|about|documents?|files?|papers?|articles?|reports?|texts?|pages?|posts?|books?|collection|everything)\b"
    r"|[这那该本][篇份个本些]?|所有|全部|知识库|文档|文件|文章|论文|内容|一下|它",
    re.IGNORECASE,
)
_PASSAGES_COMPARED, _PASSAGES_KEPT, _SENTENCES_COMPARED = 400, 6, 40
_SENTENCES, _SENTENCE_WIDTH = {"short": 2, "medium": 5, "long": 10}, 180
_KEY = "key_passage"
_ALL_DOCUMENTS = re.compile(r"\b(?:documents|files|papers|collection|everything)\b|些|所有|全部|知识库", re.IGNORECASE)
_NOVELTY = 0.35  # how much being unlike what is already chosen counts, beside being typical


def is_request(question: str) -> bool:
    return bool(_REQUEST.search(question))


def evidence(corpus: Corpus, question: Question, request: str) -> list[Evidence]:
    """Key passages of the document that is named, or one of each of the latest. Nothing if it names a topic."""
    meant = _documents(corpus, question, request)[: question.limit]
    per_document = question.limit if len(meant) == 1 else 1
    passages = [passage for titled in meant for passage in _key_passages(corpus, titled.document, per_document)]
    return [Evidence(passage, 1 / rank, features={_KEY: rank}) for rank, passage in enumerate(passages, 1)]


def enough(found: Sequence[Evidence]) -> int:
    """How many key passages a summary is made from."""
    return len(found) if len({item.passage.document for item in found}) > 1 else _PASSAGES_KEPT


def is_summary(found: Sequence[Evidence]) -> bool:
    """Whether the passages stand for whole documents, and are not the result of a search."""
    return any(_KEY in item.features for item in found)


def _key_passages(corpus: Corpus, document: int, count: int) -> list[Passage]:
    vectors = corpus.vectors(ids := corpus.passages_of(document, _PASSAGES_COMPARED if count > 1 else _PASSAGES_KEPT))
    passages = corpus.passages([pk for pk in ids if pk in vectors])
    if not passages:
        return []
    matrix = np.stack([vectors[passage.id] for passage in passages])
    prose = np.array([any(map(_is_prose, quotes_in(passage))) for passage in passages])
    early = 0.2 / (1 + np.maximum(0, prose.cumsum() - 1))  # openings say what a document is about
    relevance = _centrality(matrix) + early + np.where(prose, 0.5, 0)
    return [passages[at] for at in _select_by_mmr(matrix, relevance, count)]


def key_sentences(encoder: Encoder, kept: Sequence[Evidence], said: str, length: Length) -> list[Quote]:
    """Sentences that are typical of the passages and unlike each other, in the documents' order."""
    every = [quote for item in kept for quote in quotes_in(item.passage) if quote.kind != "heading"]
    every = [quote for quote in every if not quote.is_in(said)]
    if is_summary(kept) and len({item.passage.document for item in kept}) > 1:
        return _one_per_document(every)
    prose = list(filter(_is_prose, every))
    quotes = list({quote.text: quote for quote in prose or every}.values())[:_SENTENCES_COMPARED]
    if not quotes:
        return []
    try:
        matrix = encoder.passages([quote.text for quote in quotes])
    except Unavailable:  # as if no two were alike, so that the openings are chosen
        matrix = np.eye(len(quotes), dtype=np.float32)
    priors = [(0.1 if quote.opens_paragraph else 0) - (0.15 if quote.is_anaphoric else 0) for quote in quotes]
    relevance = _centrality(matrix) + np.array(priors)
    chosen = [quotes[at] for at in _select_by_mmr(matrix, relevance, _SENTENCES[length])]
    while len(chosen) > 2 and sum(quote.width for quote in chosen) > _SENTENCES[length] * _SENTENCE_WIDTH:
        chosen.pop()
    return sorted(chosen, key=lambda quote: quote.place)


def _one_per_document(quotes: Sequence[Quote]) -> list[Quote]:
    first: dict[int, Quote] = {}
    for quote in sorted(quotes, key=lambda quote: not _is_prose(quote)):
        first.setdefault(quote.passage.document, quote)
    return list(first.values())


def _documents(corpus: Corpus, question: Question, request: str) -> list[Titled]:
    named = _REQUEST.sub(" ", request)
    subject = content_terms(_ANY_DOCUMENT.sub(" ", named))
    if not subject and _ALL_DOCUMENTS.search(named):
        return corpus.titled((), question.filters)
    if not subject:  # "summarise it": the document last cited, or else the latest
        titles = question.history[-1].titles[:1] if question.history else ()
        latest = corpus.titled(titles, question.filters) or corpus.titled((), question.filters)
        return sorted(latest, key=lambda titled: titled.title not in titles)[:1]
    # Stems lose their last letter as well, since that of "study" is "studi".
    candidates = corpus.titled([term[:-1] if len(term) > 4 else term for term in subject[:20]], question.filters)
    wanted, all_named = set(subject), set(content_terms(named))

    def fit(titled: Titled) -> tuple[float, int, int]:
        own = set(terms(f"{titled.title} {titled.source}"))
        return len(wanted & own) / len(wanted), len(all_named & own), -len(own)

    best = max(candidates, key=fit, default=None)
    return [best] if best and fit(best)[0] >= 0.66 else []


def _is_prose(quote: Quote) -> bool:
    return quote.kind in ("text", "item") and 50 <= quote.width <= 450 and quote.is_sentence


def _centrality(matrix: Floats) -> Floats:
    centre = matrix.mean(0)
    return matrix @ centre / np.linalg.norm(centre)


def _select_by_mmr(matrix: Floats, relevance: Floats, count: int) -> list[int]:
    """Maximal marginal relevance (Carbonell and Goldstein, 1998)."""
    chosen: list[int] = []
    while len(chosen) < min(count, len(matrix)):
        gain = relevance - _NOVELTY * (matrix @ matrix[chosen].T).max(1, initial=0)
        gain[chosen] = -np.inf
        chosen.append(int(gain.argmax()))
    return chosen
