"""A restore gives back content, but nothing that was since erased, revoked or restricted.

Access afterwards is what both the backup and the replaced installation allow. Each step counts what it changed.
"""

from collections import Counter

from django.contrib.sessions.models import Session
from django.db import transaction

from whetstone.accounts.models import SignInLink
from whetstone.operations import tombstones
from whetstone.operations.backups import history, replaced
from whetstone.operations.backups.archive import format_counts
from whetstone.operations.backups.carry_over import (
    accounts,
    deleted_collections,
    erasures,
    fixes,
    grants,
    restrictions,
    sharing,
)
from whetstone.operations.models import Tombstone
from whetstone.runtime import database
from whetstone.runtime.console import say

COLUMNS: replaced.Columns = {
    **grants.COLUMNS,
    **restrictions.COLUMNS,
    **sharing.COLUMNS,
    **erasures.COLUMNS,
    **fixes.COLUMNS,
}
_COMPARISONS = (accounts.carry, grants.carry, restrictions.carry, sharing.carry, fixes.carry)
# Tombstones hold even if another installation's backup was restored in between. Accounts are erased when their
# collections have the owners that they had since been given, and while a deleted one still has its heirs.
_REMOVALS = (grants.follow_tombstones, erasures.carry, deleted_collections.carry)


def finish_restore(**_: object) -> None:
    """If one has been loaded and not finished. The schema must be up to date."""
    if not replaced.is_pending():
        return
    with database.one_at_a_time(), transaction.atomic():
        if replaced.is_pending():
            _carry(replaced.Replaced())


def _carry(live: replaced.Replaced) -> None:
    for model in (Session, SignInLink):  # earlier versions put them in backups
        model.objects.all().delete()
    changed: Counter[str] = Counter()
    tombstones.save(live.rows(Tombstone))
    for step in (*_COMPARISONS, *_REMOVALS) if live.shared_until else _REMOVALS:
        changed.update(step(live))
    history.record(live.backup_created)
    live.drop()
    if changed := +changed:
        say(f"Carried across from the replaced installation ({format_counts(changed)}).")
