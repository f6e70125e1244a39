"""Every change that an owner makes to a glossary. Each raises ValidationError or Http404, and then changes nothing."""

import hashlib
import unicodedata

from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.utils.translation import gettext as _

from feedback.glossary import reading
from feedback.models import DismissedProposal, GlossaryEntry
from feedback.models.glossary import MEANING_CHARS, TERM_CHARS
from search import races
from search.core.conversation import MARK
from search.core.glossary import fold
from search.jobs import Lock
from search.models import Collection
from search.text.strings import squeeze

MOST_ENTRIES = 1_000


@transaction.atomic
def add(collection: Collection, term: str, meaning: str) -> GlossaryEntry:
    """It takes the place of a proposal for the same term."""
    lock(collection.pk)
    return _store(collection, GlossaryEntry(collection=collection), term, meaning)


@transaction.atomic
def change(
    collection: Collection, entry_id: int, term: str | None = None, meaning: str | None = None, accept: bool = False
) -> GlossaryEntry:
    """What is left out stays as it is. A proposal is reworded only as it is accepted."""
    lock(collection.pk)
    entry = reading.entry(collection, entry_id)
    if entry.is_proposed and not accept:
        raise ValidationError({"state": _("Accept this proposal to change it, or dismiss it.")})
    _dismiss(entry)
    return _store(
        collection, entry, entry.term if term is None else term, entry.meaning if meaning is None else meaning
    )


@transaction.atomic
def delete(collection: Collection, entry_id: int, only_proposed: bool = False) -> None:
    """An entry or a proposal. Neither is proposed again."""
    lock(collection.pk)
    entry = reading.entry(collection, entry_id)
    if only_proposed and not entry.is_proposed:
        raise ValidationError(_("This proposal has been accepted meanwhile, so it stays."))
    _dismiss(entry)
    entry.delete()


def lock(collection_id: int) -> None:
    """Take the turn to write the collection's glossary, until the transaction ends."""
    races.hold(collection_id)
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s, %s::integer)", [Lock.GLOSSARY, collection_id])


def digest(term: str, meaning: str) -> str:
    return hashlib.sha256(fold(f"{term}\n{meaning}").encode()).hexdigest()


def _dismiss(entry: GlossaryEntry) -> None:
    DismissedProposal.objects.get_or_create(collection_id=entry.collection_id, digest=digest(entry.term, entry.meaning))


def _store(collection: Collection, entry: GlossaryEntry, term: str, meaning: str) -> GlossaryEntry:
    term, meaning = _checked("term", term, TERM_CHARS), _checked("meaning", meaning, MEANING_CHARS)
    others = GlossaryEntry.objects.filter(collection=collection).exclude(pk=entry.pk)
    accepted, key = others.filter(state=GlossaryEntry.State.ACCEPTED), fold(term)
    if key == fold(meaning):
        raise ValidationError({"meaning": _("The meaning must differ from the term.")})
    if taken := accepted.filter(key=key).first():
        raise ValidationError(
            {"term": _("The glossary already has “%(term)s”. Edit that entry.") % {"term": taken.term}}
        )
    if accepted.count() >= MOST_ENTRIES:
        full = _("A glossary holds at most %(limit)s entries. Delete one first.")
        raise ValidationError({"term": full % {"limit": MOST_ENTRIES}})
    others.filter(key=key).delete()
    entry.term, entry.key, entry.meaning = term, key, meaning
    entry.state, entry.event, entry.documents = GlossaryEntry.State.ACCEPTED, None, []
    entry.save()
    return reading.entry(collection, entry.pk)


def _checked(field: str, text: str, most: int) -> str:
    text = unicodedata.normalize("NFC", squeeze(text))
    if not any(map(str.isalnum, text)):
        raise ValidationError({field: _("Type a word or a phrase.")})
    if MARK.strip() in text:
        raise ValidationError({field: _("Leave out “%(mark)s”, which marks a follow-up.") % {"mark": MARK.strip()}})
    if len(text) > most:
        raise ValidationError({field: _("Use at most %(limit)s characters.") % {"limit": most}})
    return text
