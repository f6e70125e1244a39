"""What the commands share. They act as the server's operator, who can reach every collection."""

import time

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from search.collections import actions as collections
from search.ingest import queue, worker
from search.messages import Problem
from search.models import Collection

stderr = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def operator() -> User:
    """The first user, who owns what commands make."""
    return User.objects.get_or_create(username="owner", defaults={"is_staff": True, "password": "!"})[0]


def collection_named(slug: str) -> Collection:
    if collection := Collection.objects.filter(slug=slug).first():
        return collection
    known = ", ".join(Collection.objects.values_list("slug", flat=True)[:20]) or "none"
    raise Problem("There is no collection '%(slug)s'. There are: %(known)s.", slug=slug, known=known)


def collection_or_new(slug: str) -> Collection:
    try:
        return Collection.objects.filter(slug=slug).first() or collections.create(operator(), slug)
    except ValidationError:
        raise Problem("A collection's slug has up to 64 letters, digits, hyphens and underscores.") from None


def finish(collection: Collection, label: str) -> None:
    """Wait until nothing but syncs is pending, doing the work here whenever no worker is at it."""
    columns = (TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task, most = bar.add_task(label, total=None), 0

        def show() -> queue.Progress:
            nonlocal most
            progress = queue.progress(collection)
            most = max(most, progress.waiting)
            if progress.waiting:
                bar.update(task, total=most, completed=most - progress.waiting)
            elif progress.rebuilt is not None:
                bar.update(task, total=100, completed=progress.rebuilt)
            return progress

        while (progress := show()).pending > progress.syncing:
            if not worker.drain(collection.pk, worker.TURN_SECONDS, show):
                if stalled := queue.progress(collection).stalled:
                    raise Problem(
                        "%(why)s Nothing is lost: a running site goes on by itself as soon as it can.", why=stalled
                    )
                time.sleep(0.3)


def report_holds(collection: Collection) -> None:
    for held in collection.restrictions.filter(undecided=True):
        stderr.print(f"held     {held.source}: it may have come from {held.follows}. Decide under Restrictions.")
