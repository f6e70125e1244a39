"""Keep a collection's proposals in step with its log. They are worked out anew, so each goes when its events do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db import transaction

from feedback.glossary import actions, initials, recurring, rewrites
from feedback.glossary.recurring import Pin
from feedback.models import Actor, DismissedProposal, Event, GlossaryEntry
from feedback.models.glossary import MEANING_CHARS, TERM_CHARS
from search.core.glossary import Definition, fold
from search.index.corpus import PostgresCorpus
from search.models import Collection, Document, Index
from search.text.strings import squeeze
from search.text.terms import content_terms

MOST_PROPOSALS = 20
_EVENTS_READ = 500  # the latest
_QUESTION_CHARS = 300  # a longer one is pasted text, whose words are not the team's
_REWRITE, _PINS = "rewrite_subquery", ("pin", "verify")

Origin = GlossaryEntry.Origin


@dataclass(frozen=True)
class Suggestion:
    definition: Definition
    origin: GlossaryEntry.Origin
    events: Sequence[Event]  # the latest first


def update(collection: Collection) -> None:
    standing = Event.objects.standing().filter(collection=collection, actor=Actor.PERSON, kind__in=(_REWRITE, *_PINS))
    latest = standing.filter(user__in=list(collection.roles()))[:_EVENTS_READ]
    events = [event for event in latest if len(event.question) <= _QUESTION_CHARS]
    index = collection.live_index() if events else None
    proposals = _best_supported(collection, list(_suggestions(events, index))) if index else []
    if proposals or GlossaryEntry.objects.filter(collection=collection, state=GlossaryEntry.State.PROPOSED).exists():
        _store(collection, proposals)


def _suggestions(events: Sequence[Event], index: Index) -> Iterator[Suggestion]:
    idf = PostgresCorpus(index).idf
    typed = " ".join(f"{event.question} {event.data.get('text', '')}" for event in events)
    idf(content_terms(typed))  # one query, which the corpus remembers
    for event in events:
        if event.kind == _REWRITE and (found := rewrites.replacement(event.target, event.data["text"], idf)):
            yield Suggestion(found, Origin.REWRITE, [event])
    pins = _pins([event for event in events if event.kind in _PINS and event.quote], index)
    explained = set[str]()
    for pin in pins:
        heading = "\n".join((pin.title, *pin.headings))
        for found in initials.abbreviations(pin.event.question, heading, pin.event.quote, idf):
            explained.add(fold(found.term))
            yield Suggestion(found, Origin.INITIALS, [pin.event])
    for found, agreeing in recurring.recurring_words(pins, idf):
        if fold(found.term) not in explained:
            yield Suggestion(found, Origin.PINS, [pin.event for pin in agreeing])


def _pins(events: Sequence[Event], index: Index) -> list[Pin]:
    """A passage that has changed since it was pinned has lost its headings."""
    documents = {event.document for event in events if event.document}
    titles = dict(Document.objects.filter(pk__in=documents).values_list("pk", "title"))
    passages = index.passages.filter(document__in=documents, text__in={event.quote for event in events})
    rows = passages.exclude(heading="").values_list("document", "text", "heading")
    headings = {(document, text): tuple(path.split(" › ")) for document, text, path in rows}
    return [
        Pin(event, titles[event.document], headings.get((event.document, event.quote), ()))
        for event in events
        if event.document in titles
    ]


def _best_supported(collection: Collection, suggestions: Sequence[Suggestion]) -> list[GlossaryEntry]:
    """One for each term and meaning, those with the most events first."""
    alike = defaultdict[str, list[Suggestion]](list)
    for suggestion in suggestions:
        alike[actions.digest(suggestion.definition.term, suggestion.definition.meaning)].append(suggestion)
    proposals = []
    for first, *_ in sorted(alike.values(), key=lambda same: -sum(len(each.events) for each in same)):
        term, meaning = squeeze(first.definition.term), squeeze(first.definition.meaning)
        if len(term) <= TERM_CHARS and len(meaning) <= MEANING_CHARS:
            words = {"term": term, "key": fold(term), "meaning": meaning}
            basis = {"origin": first.origin, "event": first.events[0], "documents": _documents(first)}
            proposals.append(GlossaryEntry(collection=collection, state=GlossaryEntry.State.PROPOSED, **words, **basis))
    return proposals


def _documents(suggestion: Suggestion) -> list[int]:
    """A search may have been reworded after reading any passage that was listed."""
    listed = [item for event in suggestion.events if event.kind == _REWRITE for item in event.shown]
    return sorted({*(pk for event in suggestion.events for pk in event.documents), *(i["document"] for i in listed)})


@transaction.atomic
def _store(collection: Collection, proposals: Sequence[GlossaryEntry]) -> None:
    """A proposal keeps its id only while it keeps its words, so an owner accepts nothing but what the page showed."""
    actions.lock(collection.pk)
    entries = GlossaryEntry.objects.filter(collection=collection)
    taken = set(entries.filter(state=GlossaryEntry.State.ACCEPTED).values_list("key", flat=True))
    dismissed = set(DismissedProposal.objects.filter(collection=collection).values_list("digest", flat=True))
    wanted: dict[str, GlossaryEntry] = {}
    for proposal in proposals:
        digest = actions.digest(proposal.term, proposal.meaning)
        if proposal.key not in taken and digest not in dismissed and len(wanted) < MOST_PROPOSALS:
            taken.add(proposal.key)
            wanted[digest] = proposal
    for old in entries.filter(state=GlossaryEntry.State.PROPOSED):
        if new := wanted.pop(actions.digest(old.term, old.meaning), None):
            entries.filter(pk=old.pk).update(origin=new.origin, event=new.event_id, documents=new.documents)
        else:
            old.delete()
    GlossaryEntry.objects.bulk_create(wanted.values())
