"""Candidate retrieval: the stored patterns that have a question's words or are nearest in meaning, and their slots."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, F, FilteredRelation, Max, Min, OuterRef, Q, QuerySet
from pgvector import HalfVector
from pgvector.django import MaxInnerProduct

from feedback.models import PatternKey, PatternVector
from feedback.schemas.patterns import MOST_WORDS, Asked, Pattern
from feedback.store.matching.alignment import Examples
from feedback.store.matching.matcher import Candidate, Matcher, pattern_vectors
from search.inference.encoder import Unavailable
from search.models import Index
from search.runs import assembly
from search.text.language import is_chinese

NEAREST = 32  # patterns
_CLOSEST = 1_000  # of everyone's patterns, among which the nearest that the asker may see are looked for first
_LITERAL = 80  # patterns whose words the question has, the best proven and then the newest
_EMBEDDED = 64  # patterns for one question, at most. A new encoder catches up over several
_EXAMPLES = 5  # of a template, the newest


@dataclass(frozen=True)
class Match:
    slots: dict[str, str]
    chance: float = 1.0  # that the question means what the pattern does


class Lookup:
    """For one question. While the collection's encoder is down or cannot read it, only the words are matched."""

    def __init__(self, question: str, index: Index | None, examples: QuerySet[PatternKey]) -> None:
        self._asked, self._index, self._examples = Asked(question), index, examples

    def matches(self, patterns: QuerySet[PatternKey], are_few: bool) -> dict[str, Match]:
        """By the pattern's text. `are_few` says that they are a small part of the store, and changes only the speed."""
        keys = self._asked.keys
        literal = patterns.filter(anchor__in=keys, keys__contained_by=keys).values("text")
        ranked = literal.annotate(low=Max("version__template__low"), newest=Max("pk")).order_by("-low", "-newest")
        fits = {row["text"]: Pattern.parse(row["text"]).filled(self._asked) for row in ranked[:_LITERAL]}
        found = {text: Match(slots) for text, slots in fits.items() if slots is not None}
        with suppress(Unavailable):
            if matcher := self._matcher():
                nearest = (each for each in self._nearest(matcher, patterns, are_few) if each.pattern not in found)
                shortlist = matcher.shortlist(nearest)
                examples = self._examples_of([each.template for each in shortlist])
                readings = matcher.matches({each: examples[each.template] for each in shortlist})
                found |= {reading.pattern: Match(reading.slots, reading.chance) for reading in readings}
        return found

    def guess(self, pattern: str, template: int) -> dict[str, str]:
        """The likeliest slots, whether or not the pattern fits. Blank ones if there is no telling."""
        with suppress(Unavailable):
            examples = self._examples_of([template])[template]
            if (matcher := self._matcher()) and (reading := matcher.read(pattern, examples)):
                return reading.slots
        return dict.fromkeys(Pattern.parse(pattern).slots, "")

    def _matcher(self) -> Matcher | None:
        if not (self._index and 0 < len(self._asked.words) <= MOST_WORDS):
            return None
        resources, question = assembly.resources(self._index), self._asked.text
        encoder = resources.encoder()
        return Matcher(question, encoder, resources.entailment) if encoder.reads(question) else None

    def _nearest(self, matcher: Matcher, patterns: QuerySet[PatternKey], are_few: bool) -> list[Candidate]:
        """Those in the question's language, each with the oldest template that has it. Any without a vector get one."""
        assert self._index
        own = FilteredRelation("vectors", condition=Q(vectors__encoder=self._index.encoder))
        patterns = patterns.filter(chinese=is_chinese(self._asked.text)).alias(own=own)
        distance = Min(MaxInnerProduct("own__vector", HalfVector(matcher.vector())))
        rows = patterns.values("text").annotate(distance=distance, template=Min("version__template"))
        rows = rows.order_by(F("distance").asc(nulls_first=True), "text")
        closest = None if are_few else self._closest(matcher)
        if not closest or len(ranked := list(rows.filter(pk__in=closest)[:NEAREST])) < NEAREST:
            ranked = list(rows[:NEAREST])
        if ranked and ranked[0]["distance"] is None:
            store_vectors(list(patterns.filter(own=None).order_by("-pk").only("text")[:_EMBEDDED]), self._index)
            ranked = list(rows.exclude(distance=None).order_by("distance", "text")[:NEAREST])
        return [Candidate(row["text"], row["template"], -row["distance"]) for row in ranked]

    def _closest(self, matcher: Matcher) -> list[int] | None:
        """Access is dearer to check than a cosine, so it is checked only for these and for those without a vector.

        None if that would save nothing.
        """
        assert self._index
        vectors = PatternVector.objects.filter(encoder=self._index.encoder)
        ranked = vectors.order_by(MaxInnerProduct("vector", HalfVector(matcher.vector())), "pk")
        if len(closest := list(ranked.values_list("pattern", flat=True)[:_CLOSEST])) < _CLOSEST:
            return None
        new = PatternKey.objects.filter(~Exists(vectors.filter(pattern=OuterRef("pk"))))
        lacking = list(new.filter(chinese=is_chinese(self._asked.text)).values_list("pk", flat=True))
        return [*closest, *lacking] if len(lacking) < _CLOSEST else None

    def _examples_of(self, templates: Sequence[int]) -> dict[int, Examples]:
        filled: dict[int, list[Any]] = defaultdict(list)
        rows = self._examples.filter(version__template__in=templates).order_by("-pk")
        for template, slots in rows.values_list("version__template", "slots"):
            filled[template].append(slots)
        return {template: filled[template][:_EXAMPLES] for template in templates}


def store_vectors(patterns: Sequence[PatternKey], index: Index) -> None:
    """Those of encoders that no collection uses any more go. Raises Unavailable."""
    vectors = pattern_vectors([pattern.text for pattern in patterns], assembly.resources(index).encoder())
    rows = (
        PatternVector(pattern=pattern, encoder=index.encoder, vector=vector)
        for pattern, vector in zip(patterns, vectors, strict=True)
    )
    PatternVector.objects.bulk_create(rows, ignore_conflicts=True)
    PatternVector.objects.exclude(encoder__in=Index.objects.values("encoder")).delete()
