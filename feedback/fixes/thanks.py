"""Note that a verified answer seems to have helped someone. The nightly settlement decides whether it did."""

from feedback.models import Event, Thanks
from search.models import Run


def note_thanks(event: Event, seen: Run) -> None:
    """`event` is a thumbs-up or a copy of the answer on show."""
    fix = seen.record.verified
    if event.user_id and fix and fix.shared and fix.author not in (None, event.user_id):
        Thanks.objects.create(event=event)
