"""An inbox item's candidate passages, each with a preview that opens at its best sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils.text import Truncator

from feedback.inbox.items import Item
from search.core.conversation import own_words
from search.core.evidence import Evidence
from search.core.passage import Passage
from search.models import Collection
from search.models.restrictions import hidden_from, restricted_among
from search.pipeline.answer.key_sentences import score_sentences
from search.pipeline.resources import Resources
from search.runs import assembly
from search.runs.presentation.outline import SEPARATOR

_WHOLE_CHARS, _PREVIEW_CHARS = 240, 200


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    preview: str
    cited: bool  # by the answer that they got
    restricted: bool
    suggested: bool

    @property
    def is_cut(self) -> bool:
        return self.preview != self.passage.body

    @property
    def heading(self) -> str:
        """Without the title, which is shown beside it."""
        title = self.passage.title.casefold()
        return SEPARATOR.join(name for name in self.passage.heading.split(SEPARATOR) if name.casefold() != title)


def with_candidates(
    user: User, collection: Collection, items: Sequence[Item], words: str = ""
) -> list[tuple[Item, list[Candidate]]]:
    """The previews are for the words that the owner searched for, or else for each item's question."""
    if not (items and (index := collection.live_index())):
        return []
    resources = assembly.resources(index, hidden_from(user.pk, collection.pk))
    passages = resources.corpus.passages([one.id for item in items for one in item.passages])
    by_id = {passage.id: passage for passage in passages}
    restricted = restricted_among(collection.pk, {passage.document for passage in passages})

    def candidates(item: Item) -> list[Candidate]:
        query = words or own_words(item.wordings[0].question)
        return [
            Candidate(
                passage, _preview(resources, query, passage), one.cited, passage.document in restricted, one.suggested
            )
            for one in item.passages
            if (passage := by_id.get(one.id))
        ]

    return [(item, candidates(item)) for item in items]


def _preview(resources: Resources, query: str, passage: Passage) -> str:
    if len(passage.body) <= _WHOLE_CHARS:
        return passage.body
    scored = score_sentences(resources, query, [Evidence(passage, 0.0)], "fast", lambda quote: False)  # with no model
    start = scored[0].quote.start if scored else passage.body_start
    return ("… " if start > passage.body_start else "") + Truncator(passage.text[start:]).chars(_PREVIEW_CHARS)
