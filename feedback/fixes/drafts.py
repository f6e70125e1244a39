"""A verified answer as a file or a program gives it. It names documents and words, so it fits any collection."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from feedback.fixes.sources import Cited
from feedback.models import Fix
from search import limits
from search.core import anchors
from search.core.passage import Passage
from search.index.corpus import PostgresCorpus
from search.models import Collection, Document
from search.models.documents import source_name
from search.text.strings import clean
from search.text.terms import terms

Text = Annotated[str, AfterValidator(lambda text: clean(text).strip())]
Name = Annotated[str, AfterValidator(source_name)]
DERIVED = ("id", "kind", "author", "date", "served")  # an export has these, and an import sets them itself


class NamedSource(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: Name
    text: Text = ""  # of the passage, or enough to tell which it is
    quote: Text = ""


class Draft(BaseModel):
    """An unknown field is refused: a misspelt `sources` would lift their restrictions."""

    model_config = ConfigDict(extra="forbid")

    question: Text
    wordings: list[Text] = []
    text: Text = ""
    sources: list[NamedSource] = []
    inherits: list[Name] = []
    state: Fix.State = Fix.State.IN_FORCE
    orphaned: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_export(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        fields = {name: value for name, value in given.items() if name not in DERIVED}
        first = {name: value for name in ("source", "quote") if (value := fields.pop(name, ""))}
        return fields | {"sources": [first]} if first and not fields.get("sources") else fields


class _Searched(NamedTuple):
    passage: Passage
    unspaced: str
    terms: frozenset[str]


class Finder:
    """Finds the documents and passages that drafts name, and reads each document once. Raises ValidationError."""

    def __init__(self, collection: Collection) -> None:
        self._collection, self._index = collection, collection.live_index()
        self.document = cache(self._document)
        self._passages = cache(self._read)

    def inherited(self, names: Sequence[str]) -> list[int]:
        if missing := [name for name in names if not self.document(name)]:
            message = _("It inherits the restrictions of “%(name)s”, but there is no such document. Add that first.")
            raise ValidationError({"inherits": message % {"name": missing[0][: limits.SOURCE_CHARS]}})
        return sorted({document.pk for name in names if (document := self.document(name))})

    def cite_all(self, named: Sequence[NamedSource], written: str = "") -> list[Cited]:
        if len(named) > limits.SOURCES_PER_ANSWER:
            raise too_many_sources()
        return [self.cite(one, written) for one in named]

    def cite(self, named: NamedSource, written: str = "") -> Cited:
        """Where no words are given, a `written` answer cites the passage that has most of its own."""
        if not (document := self.document(named.source)) or not (passages := self._passages(document)):
            raise _refusal(_("There is no document “%(name)s”. Give its source as the list of documents does."), named)
        if words := named.text or named.quote:
            passage = _holding(words, passages, named)
        elif written or len(passages) == 1:
            wanted = set(terms(written))
            passage = max(passages, key=lambda one: len(wanted & one.terms)).passage
        else:
            raise _refusal(_("Give the answer, or the words of “%(name)s” to quote."), named)
        if _unspaced(named.quote) in ("", _unspaced(passage.text)):
            return Cited(passage)
        if not anchors.locate(named.quote, passage.text):
            raise _refusal(_("The quote is not in that passage of “%(name)s”."), named)
        return Cited(passage, " ".join(named.quote.split()))

    def _document(self, name: str) -> Document | None:
        return self._collection.documents.filter(source=name).only("collection", "withdrawn").first()

    def _read(self, document: Document) -> list[_Searched]:
        if not self._index or document.withdrawn or hasattr(document, "web_result"):
            return []
        ids = self._index.passages.filter(document=document).order_by("start").values_list("pk", flat=True)
        passages = PostgresCorpus(self._index).passages(list(ids))
        return [_Searched(one, _unspaced(one.text), frozenset(terms(one.indexed))) for one in passages]


def too_many_sources() -> ValidationError:
    message = _("An answer can have at most %(limit)s sources.")
    return ValidationError({"sources": message % {"limit": limits.SOURCES_PER_ANSWER}})


def _holding(words: str, passages: Sequence[_Searched], named: NamedSource) -> Passage:
    wanted = _unspaced(words)
    holding = [one for one in passages if wanted in one.unspaced]
    if whole := [one for one in holding if one.unspaced == wanted]:
        return whole[0].passage
    if len(holding) > 1:
        raise _refusal(_("Several passages of “%(name)s” have those words. Give more of them."), named)
    if not holding:
        raise _refusal(_("No passage of “%(name)s” has those words. Copy them from one, as it is now."), named)
    return holding[0].passage


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _refusal(message: str, named: NamedSource) -> ValidationError:
    return ValidationError({"sources": message % {"name": named.source[: limits.SOURCE_CHARS]}})
