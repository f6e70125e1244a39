"""The corrections behind an answer, with who made each and when."""

import datetime
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils import timezone

from search.core.conversation import own_words
from search.core.fixes import AppliedFix, FixKind
from search.models import Run
from search.table_cache import TableCache

_usernames = TableCache[int, str](User, capacity=10_000)


@dataclass(frozen=True)
class Credit:
    kind: FixKind
    id: int | None  # None if an edit of this run makes it
    author: str  # blank for a visitor, or if the account is gone
    date: datetime.date | None
    shared: bool
    holds: bool
    passages: tuple[int, ...]
    question: str  # of a written answer

    @property
    def is_verified(self) -> bool:
        """For everyone, and for this very question."""
        return self.shared and self.holds


def verified(run: Run) -> Credit | None:
    record = run.record
    if not (fix := record.verified):
        return None
    if not fix.edit:
        return _credits([fix])[0]
    made = next(applied for applied in record.edits if applied.id == fix.edit)
    version = Run.objects.select_related("user").filter(pk=made.run).first()
    user = version.user if version else None  # whoever went on from a deleted version is not its author
    author, shared = user.username if user else "", made.shared
    question = fix.question or own_words(record.plan.standalone if record.plan else run.question)
    date = timezone.localdate((version or run).created)
    return Credit(fix.kind, None, author, date, shared, True, fix.passages, question if fix.kind == "written" else "")


def in_force(run: Run) -> list[Credit]:
    """The earlier ones that have a part in the answer. One that only lifts a passage has none unless that is cited."""
    cited, held = {passage.id for passage in run.record.cited}, run.record.held_fixes
    return _credits([fix for fix in run.record.fixes if fix in held or not cited.isdisjoint(fix.passages)])


def _load_usernames(users: list[int]) -> dict[int, str]:
    return dict(User.objects.filter(pk__in=users).values_list("pk", "username"))


def _credits(fixes: list[AppliedFix]) -> list[Credit]:
    names = _usernames.get_many({fix.author for fix in fixes if fix.author}, _load_usernames)
    return [
        Credit(
            fix.kind,
            fix.id,
            names.get(fix.author or 0, ""),
            fix.date,
            fix.shared,
            fix.holds,
            fix.passages,
            fix.question,
        )
        for fix in fixes
    ]
