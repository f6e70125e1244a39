"""Background work that nobody waits for is done in the lulls between searches.

To be nice is not enough: its queries run at PostgreSQL's priority, and two virtual processors are often one core.
"""

from datetime import datetime, timedelta

from django.utils import timezone

from search.models import Run

LULL = timedelta(seconds=1)
PATIENCE = timedelta(minutes=1)


def is_searching() -> bool:
    return Run.objects.filter(created__gt=timezone.now() - LULL).exists()


def should_wait(due: datetime) -> bool:
    """Whether someone is searching, and work that has been due since then can still wait."""
    return timezone.now() - due < PATIENCE and is_searching()
