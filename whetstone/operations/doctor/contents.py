"""Checks of what is stored."""

import time
from collections.abc import Collection as Some
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core import signing
from django.db.models import F, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from feedback.models import Account, Purchase, Release, Training
from feedback.models.ledger import ESCROW
from search.connectors.models import Source
from search.index import choice, tables
from search.inference import remote_encoder, store
from search.models import Document, Index, Job
from whetstone.operations.backups.postgres import column
from whetstone.operations.doctor.results import CheckFailed, CheckWarning
from whetstone.operations.metrics import totals
from whetstone.operations.models import Chunk
from whetstone.operations.storage import Storage

_SESSIONS = 5
_WEEK = timedelta(days=7)


def secret_key() -> str:
    """Sessions are signed with it, so the latest ones show what the web processes use."""
    latest = Session.objects.order_by("-expire_date").values_list("session_data", flat=True)[:_SESSIONS]
    try:
        for data in latest:
            signing.loads(data, salt=SessionStore().key_salt)
    except signing.BadSignature:
        correction = "Unless you have just changed it, give every machine the same WHETSTONE_SECRET_KEY."
        raise CheckWarning("A recent session was signed with another key than this machine's.", correction) from None
    return "It fits the latest sessions." if latest else "Nobody has a session yet."


def files() -> str:
    stored = {*Storage().in_folder(), *Chunk.objects.filter(number=0).values_list("name", flat=True)}
    count, lost = 0, []
    for model in (Document, Job):
        rows = model.objects.exclude(file="")
        for name, slug, source in rows.values_list("file", "collection__slug", "source").iterator():
            count += 1
            if name not in stored and not Storage().exists(name) and rows.filter(file=name).exists():
                lost.append(f"{source!r} in {slug}")
    if lost:
        correction = "Mount WHETSTONE_FILES on every machine, restore a backup, or upload them again."
        raise CheckFailed(f"Uploaded files are missing: {_format_names(lost)}.", correction)
    place = "the database" if settings.FILES_IN_DATABASE else settings.MEDIA_ROOT
    return f"All {count:,} uploaded files are there. New ones go to {place}."


def models() -> str:
    live = Index.objects.filter(state=Index.State.LIVE)
    releases = Release.objects.exclude(state=Release.State.PRUNED).select_related("collection")
    kept = set(store.kept())
    if lost := [
        f"{release} of {release.collection.slug}" for release in releases if not kept >= set(release.config.models)
    ]:
        correction = "Mount WHETSTONE_FILES on every machine, restore a backup, or roll back on the Training tab."
        raise CheckFailed(f"Trained models are missing: {_format_names(lost)}.", correction)
    pairs = {choice.configured(), *map(choice.pair_of, live)}
    needed = {*pairs, *((*choice.pair_of(index), index.colbert) for index in live if index.colbert)}
    if absent := [" and ".join(names) for names in needed if not store.is_fetched(*names)]:
        correction = "The next start fetches them. With no network, copy WHETSTONE_MODELS from another machine."
        raise CheckWarning(f"Models are not on this machine yet: {_format_names(absent)}.", correction)
    for pair in pairs:
        try:
            store.reranker(pair.reranker)
            if not remote_encoder.is_remote(pair.encoder):
                store.encoder(pair.encoder)
        except Exception as error:  # ONNX Runtime's and the tokenizer's errors share no narrower base
            correction = f"Delete their folders under {settings.WHETSTONE_MODELS}, and start again."
            raise CheckFailed(f"{' or '.join(pair)} does not load ({type(error).__name__}).", correction) from error
    for name in {choice.entailment_for(pair.reranker) for pair in pairs}:
        if not store.folder("nli", name).exists():
            correction = (
                "It is fetched after the first search, or now by `WHETSTONE_PREFETCH=1 whetstone prepare`. "
                "With no network, copy WHETSTONE_MODELS from another machine."
            )
            raise CheckWarning(f"{name} is not on this machine, so fixes hold only for their own wordings.", correction)
    return "Those in use load."


def indexes() -> str:
    used = Index.objects.filter(collection__isnull=False).select_related("collection")
    live = used.filter(state=Index.State.LIVE)
    if broken := [index.collection.slug for index in live if index.collection and not _is_whole(index)]:
        raise CheckFailed(
            f"An index is damaged: {_format_names(broken)}.", f"Run `whetstone reindex --collection {broken[0]}`."
        )
    if (failed := used.filter(state=Index.State.FAILED).first()) and failed.collection:
        correction = f"Put that right, then run `whetstone reindex --collection {failed.collection.slug}`."
        raise CheckWarning(f"A new index of {failed.collection.slug} was not built. {failed.error}", correction)
    return f"All {len(live):,} have a vector for each passage."


def _is_whole(index: Index) -> bool:
    wanted = "{postings} {terms} {vectors} {cells} {codes} {sentences}" + (" {tokens}" if index.colbert else "")
    names = tables.sql(index, wanted).split()
    if None in column("SELECT to_regclass(name) FROM unnest(%s::text[]) name", names):
        return False
    same = "SELECT (SELECT count(*) FROM {vectors}) = (SELECT count(*) FROM search_passage WHERE index_id = %(id)s)"
    return bool(tables.execute(index, same, {"id": index.pk})[0][0])


def jobs() -> str:
    lately = timezone.now() - _WEEK
    latest = Training.objects.filter(created__gt=lately).order_by("collection_id", "-pk").distinct("collection_id")
    if failed := [
        training.collection.slug for training in latest if training.status == "failed" and training.report.problem
    ]:
        raise CheckWarning(f"The last training failed in {_format_names(failed)}.", "Its Training tab says why.")
    refused = Job.objects.filter(status=Job.Status.FAILED, created__gt=lately)
    if slugs := set(refused.values_list("collection__slug", flat=True)):
        said = f"Documents that failed this week: {refused.count():,}, in {_format_names(slugs)}."
        raise CheckWarning(said, "Each Documents tab says why, and can retry or dismiss them.")
    return f"Documents on their way in: {Job.objects.filter(status__in=Job.PENDING).count():,}."


def sources() -> str:
    if broken := Source.objects.exclude(problem=None).select_related("collection").first():
        correction = f"`whetstone sources list --collection {broken.collection.slug}` shows each of its sources."
        raise CheckWarning(f"The last sync of {broken.location} failed. {broken.error}", correction)
    return f"None of {Source.objects.count():,} has failed."


def ledger() -> str:
    """Each figure comes from one statement, so that credits may move meanwhile."""
    astray = Account.objects.annotate(posted=Coalesce(Sum("entries__amount"), 0)).exclude(balance=F("posted"))
    (balanced,) = column(
        "SELECT coalesce(sum(balance), 0) = 0 AND coalesce(sum(balance) FILTER (WHERE name = %s), 0) = "
        "(SELECT coalesce(sum(price), 0) FROM feedback_purchase WHERE state = %s) FROM feedback_account",
        ESCROW,
        Purchase.State.HELD.value,
    )
    if astray.exists() or not balanced:
        correction = "Its tables were changed with their triggers off. Restore a backup from before that."
        raise CheckFailed("The credits do not add up.", correction)
    return "The credits add up."


def backup() -> str:
    days = (time.time() - (last := totals.BACKUP.last())) / 86_400
    said = f"The last backup is {days:.1f} days old." if last else "No backup is on record."
    if days > _WEEK.days:
        raise CheckWarning(said, "Run `whetstone backup FOLDER` each night, unless you back up in another way.")
    return said


def _format_names(names: Some[str]) -> str:
    return ", ".join(sorted(names)[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
