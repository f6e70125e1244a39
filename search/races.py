"""Work that races with the deletion of a collection, a document or an account.

Rows are locked in one order: collections, the account, documents, runs. A deletion locks its row first, and searches
and feedback start with `hold`, so one simply waits for the other. Any other write may lose a race, which rolls its
transaction back: a deletion is then tried again, a request gets a 409, and background work is left to the next sweep.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

from django.core.exceptions import ObjectDoesNotExist
from django.db import DatabaseError, connection
from django.http import Http404
from django.utils.translation import gettext as _
from psycopg.errors import DeadlockDetected, ForeignKeyViolation

log = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_ATTEMPTS = 5
HOLD = """
EXISTS (SELECT FROM search_collection WHERE id = %(collection)s FOR KEY SHARE)
AND (%(user)s::integer IS NULL OR EXISTS (SELECT FROM auth_user WHERE id = %(user)s FOR KEY SHARE))
"""


class Deleted(Http404):
    def __init__(self) -> None:
        super().__init__(_("This has just been deleted."))


def hold(collection_id: int, user_id: int | None = None) -> None:
    """Keep both from being deleted until the transaction ends. Raises Deleted."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {HOLD}", {"collection": collection_id, "user": user_id})
        if cursor.fetchone() != (True,):
            raise Deleted


def is_lost(error: Exception) -> bool:
    """Whether it is how a lost race shows: a row that was just read has gone, or a deadlock."""
    return isinstance(error, ObjectDoesNotExist) or isinstance(error.__cause__, ForeignKeyViolation | DeadlockDetected)


def record(error: Exception, loser: str) -> None:
    """With the traceback, since a bug that asks for a row that never was looks the same."""
    log.warning("%s lost a race (%s).", loser, type(error.__cause__ or error).__qualname__, exc_info=error)


def explain(error: Exception) -> str:
    """What to tell whoever lost."""
    record(error, "A request")
    return _("Something that this needs was deleted or changed at the same moment. Try again.")


def retrying(atomic: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run a whole transaction again if it loses. Inside another, that is for the outer one to do."""

    @wraps(atomic)
    def attempt(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        for _retry in range(0 if connection.in_atomic_block else _ATTEMPTS - 1):
            try:
                return atomic(*args, **kwargs)
            except DatabaseError as error:
                if not is_lost(error):
                    raise
        return atomic(*args, **kwargs)

    return attempt


@contextmanager
def suppressed() -> Iterator[None]:
    """For work that nobody waits for."""
    try:
        yield
    except Deleted:
        pass
    except Exception as error:
        if not is_lost(error):
            raise
        record(error, "Background work")
