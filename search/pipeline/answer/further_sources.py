"""Passages that an answerer has looked up for itself, beyond those that it was given."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from search.core.evidence import Evidence
from search.core.passage import Passage
from search.core.question import Question
from search.core.record import Record


@dataclass(frozen=True)
class FurtherSources:
    passages: Mapping[int, Passage]

    def apply(self, record: Record, question: Question) -> Record:
        """They are kept, after those that were kept already."""
        listed = {item.passage.id: item for item in record.evidence or ()}
        kept = {item.passage.id: item for item in record.kept}
        if self.passages.keys() <= kept.keys():
            return record
        for pk, passage in self.passages.items():
            kept.setdefault(pk, replace(listed.get(pk) or Evidence(passage, 0.0), kept=True))
        others = [item for pk, item in listed.items() if pk not in kept]
        evidence = (*kept.values(), *others[: max(0, question.limit - len(kept))])
        remaining = {item.passage.id for item in evidence}
        conflicts = tuple(conflict for conflict in record.conflicts if conflict.passages <= remaining)
        return replace(record, evidence=evidence, conflicts=conflicts)


@dataclass(frozen=True)
class Borrowed:
    """Documents that an answer draws on, whether or not it cites them. It must go if one of them does."""

    documents: frozenset[int]

    def apply(self, record: Record, question: Question) -> Record:
        uncited = self.documents - {item.passage.document for item in record.kept}
        return replace(record, borrowed=tuple(sorted({*record.borrowed, *uncited})))
