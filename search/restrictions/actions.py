"""Every change to who may see a document. Each raises ValidationError, by field."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404
from django.utils.translation import gettext as _

from search import access, limits
from search.index import writing
from search.messages import Message, gettext_noop
from search.models import Collection, Job, Restriction
from search.models.documents import source_name
from search.models.restrictions import denied_names
from search.restrictions.audience import Audience
from search.restrictions.inheritance import Inheritance

_BARRED = Message(gettext_noop("This name is restricted, and not to you. Use another, or ask an owner."))
_OWNERS_ONLY = Message(gettext_noop("This document is already restricted. Only an owner can change to whom."))


@transaction.atomic
def restrict(collection: Collection, source: str, audience: Audience, prefix: bool = False) -> Restriction:
    """In place of any earlier restriction or hold on the same name. It holds from the next request on."""
    if not 0 < len(source := source_name(source)) <= limits.SOURCE_CHARS:
        raise ValidationError({"source": _("Give a document's source, or the start of several.")})
    if not writing.lock(collection.pk):
        raise Http404
    collection.restrictions.filter(source=source, prefix=prefix, undecided=True).delete()
    restriction = collection.restrictions.get_or_create(source=source, prefix=prefix)[0]
    audience.apply(restriction)
    return restriction


@transaction.atomic
def confirm(collection: Collection, restriction_id: int) -> bool:
    """Decide that what is held is what it may have come from, and restrict it alike. False if there is no such hold."""
    writing.lock(collection.pk)
    if not (held := collection.restrictions.filter(pk=restriction_id, undecided=True).first()):
        return False
    held.delete()
    inheritance = Inheritance(collection)
    if inheritance.covering(held.follows):
        inheritance.carry_over(held.follows, held.source, held.prefix)
    else:  # that restriction has been lifted meanwhile
        collection.restrictions.get_or_create(source=held.source, prefix=held.prefix, undecided=False)
    return True


def lift(collection: Collection, restriction_id: int) -> bool:
    return bool(collection.restrictions.filter(pk=restriction_id).delete()[0])


def admit(
    collection: Collection, jobs: Sequence[Job], sender: User | None, audiences: Sequence[Audience | None]
) -> list[Job]:
    """Those of the jobs that may go on, with their restrictions made. The others fail, and must not be stored.

    Nobody replaces what they may not see. A sender of None is the server itself. Call it with the collection locked.
    """
    if not (any(audiences) or collection.restrictions.exists()):
        return list(jobs)
    closed, admitted = _closed_to(sender, collection, [job.source for job in jobs]), []
    is_owner = sender is None or access.owns(sender, collection)
    _outlast_files(collection, jobs)
    for job, audience in zip(jobs, audiences or [None] * len(jobs), strict=True):
        if job.source in closed:
            job.fail(_BARRED)
            continue
        if audience:
            if job.status == Job.Status.FAILED:  # the list of jobs would show its name
                continue
            if sender and not is_owner:
                audience = Audience(audience.users | {sender.pk}, audience.groups)
                earlier = collection.restrictions.filter(source=job.source, prefix=False, undecided=False).first()
                if earlier and Audience.from_restriction(earlier) != audience:
                    job.fail(_OWNERS_ONLY)
                    continue
            restrict(collection, job.source, audience)
        admitted.append(job)
    return admitted


def _closed_to(sender: User | None, collection: Collection, sources: Sequence[str]) -> set[str]:
    """With a file of which they may not see some line or member: to replace the file could delete that one."""
    if not (sender and (cover := denied_names(sender.pk, collection.pk))):
        return set()
    closed = {source for source in sources if source in cover}
    for hidden in (collection.documents.filter(cover.rows), collection.jobs.filter(cover.rows)):
        for field in ("source", "origin"):
            closed.update(hidden.filter(**{f"{field}__in": sources}).values_list(field, flat=True).distinct())
    return closed


def _outlast_files(collection: Collection, jobs: Sequence[Job]) -> None:
    """What is in a restricted file stays restricted when a document from elsewhere takes its place."""
    arriving = {job.source: job.origin for job in jobs if job.status != Job.Status.FAILED}
    moved = [
        (source, origin)
        for rows in (collection.documents.all(), collection.jobs.filter(status__in=Job.PENDING))
        for source, origin in rows.filter(source__in=arriving).exclude(origin="").values_list("source", "origin")
        if origin != arriving[source]
    ]
    if moved:
        inheritance = Inheritance(collection)
        for source, origin in moved:
            inheritance.carry_over(origin, source)
