"""The sections that an answer offers for further reading."""

from search.core.passage import Passage
from search.core.record import Record
from search.pipeline.edits import apply_evidence
from search.runs.presentation.outline import path_of

MOST = 3


def related(record: Record) -> list[Passage]:
    """The best passage of each of the best sections that the answer does not quote."""
    if not record.sentences or record.from_memory:
        return []
    dismissed = {*apply_evidence.dismissed(record.edits), *record.unwanted}
    seen = set(map(path_of, record.cited))
    candidates = record.evidence or ()
    if record.sentences[0].kind == "row":  # other documents merely share a word with a column
        tables = {passage.document for passage in record.cited}
        candidates = tuple(item for item in candidates if item.passage.document in tables)
    found = []
    for item in candidates:
        if item.deleted or item.grade == 0 or item.passage.id in dismissed or path_of(item.passage) in seen:
            continue
        seen.add(path_of(item.passage))
        found.append(item.passage)
    return found[:MOST]
