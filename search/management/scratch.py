"""A data set's corpus as a collection, through the same ingestion as any upload."""

import hashlib
import secrets
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path

from django.utils.text import slugify

from search import limits
from search.collections import actions as collections
from search.ingest import actions, intake
from search.management.terminal import finish, operator
from search.messages import Problem
from search.models import Collection, Job


def collection_of(corpus: Path, keep: bool, reuse: bool = True) -> AbstractContextManager[Collection]:
    """One that was kept for the same file is used again, and kept again."""
    data = corpus.read_bytes()
    tag = hashlib.sha256(data).hexdigest()[:8] if reuse else secrets.token_hex(4)
    slug = f"eval-{slugify(corpus.resolve().parent.name)[:40]}-{tag}"
    return filled(slug, intake.from_lines(data, corpus.name), str(corpus), keep)


@contextmanager
def filled(slug: str, documents: Iterable[Job], origin: str, keep: bool) -> Iterator[Collection]:
    owner = operator()
    kept = Collection.objects.filter(slug=slug, owner=owner).first()
    collection = kept or collections.create(owner, slug)
    try:
        known = {*collection.documents.values_list("source", flat=True)}
        jobs = (job for job in documents if job.source not in known)
        while batch := list(islice(jobs, limits.DOCUMENTS_PER_REQUEST)):
            actions.submit(collection, batch)
        finish(collection, "Indexing")
        if not collection.documents.exists():
            cause = job.error if (job := collection.jobs.first()) else ""
            raise Problem("No document of %(path)s could be added. %(cause)s", path=origin, cause=cause)
        yield collection
    finally:
        if not (keep or kept):
            collections.delete(collection)
