"""What a language model is given to read: whole sections, verified answers and the rows that a question selects."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from search.core.corpus import Corpus
from search.core.fixes import AppliedFix
from search.core.layout import Part
from search.core.passage import Passage
from search.pipeline.answer.lists.listing import Listing
from search.pipeline.answer.support.premises import Source

_REACH = 2_000  # characters of its section, on each side of a passage


def with_sections(corpus: Corpus, sources: Sequence[Source], dismissed: Set[int]) -> Iterator[tuple[int, Source]]:
    """Each source's place, and that source with one more passage of its section. The nearest passages come first."""
    grown, taken = list(sources), {passage.id for source in sources for passage in source.passages} | set(dismissed)
    around = {at: _around(corpus, source.passages[0]) for at, source in enumerate(sources) if source.is_section}
    for turn in range(max(map(len, around.values()), default=0)):
        for at, passages in around.items():
            if turn < len(passages) and passages[turn].id not in taken:
                taken.add(passages[turn].id)
                in_order = sorted((*grown[at].passages, passages[turn]), key=lambda passage: passage.start)
                grown[at] = replace(grown[at], passages=tuple(in_order))
                yield at, grown[at]


def of_verified(fixes: Sequence[AppliedFix], kept: Sequence[Passage]) -> Iterator[Source]:
    """Those for similar questions whose sources are all kept. What is taken from one cites them."""
    by_id = {passage.id: passage for passage in kept}
    for fix in fixes:
        if fix.passages and by_id.keys() >= set(fix.passages):
            cited = tuple(by_id[pk] for pk in fix.passages)
            yield Source(f"Verified answer to “{fix.question}”", cited, written=fix.text, is_section=False)


def of_rows(listing: Listing | None) -> Iterator[Source]:
    if not (listing and listing.rows and listing.entries):
        return
    rows = tuple(replace(passage, text=quote) for entry in listing.entries for passage, quote in entry.quotes)
    label = f"{rows[0].title}: {listing.rows.shown} of the {listing.rows.matching} rows with the question's values"
    yield Source(label, rows, is_section=False)


def _around(corpus: Corpus, passage: Passage) -> list[Passage]:
    stretch = Part("text", max(0, passage.start - _REACH), passage.start + len(passage.text) + _REACH)
    near = (other for other in corpus.passages_over(passage.document, [stretch]) if other.id != passage.id)
    section = (other for other in near if other.heading == passage.heading)
    return sorted(section, key=lambda other: abs(other.start - passage.start))
