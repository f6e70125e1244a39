"""The backups that an installation has made or come from. They tell whether it has seen all that a backup holds."""

from collections.abc import Iterable
from datetime import UTC, datetime

from whetstone.operations.metrics import totals
from whetstone.operations.models import Sample

# They are samples, since a backup applies no migration and must find its table in an older schema too.
_NAME = "backup_history"


def record_backup(created: datetime) -> None:
    for moment in {created, *times(Sample.objects.filter(name__in=[_NAME, totals.BACKUP.name]))}:
        record(moment)
    totals.BACKUP.mark()


def record(created: datetime) -> None:
    Sample.objects.get_or_create(name=_NAME, labels=[created.isoformat()], defaults={"value": created.timestamp()})


def recorded_backups() -> set[datetime]:
    return times(Sample.objects.filter(name=_NAME))


def times(samples: Iterable[Sample]) -> set[datetime]:
    """Earlier versions kept no history, only the time at which their latest backup ended."""
    samples = list(samples)
    history = {datetime.fromisoformat(sample.labels[0]) for sample in samples if sample.name == _NAME}
    return history or {
        datetime.fromtimestamp(sample.value, UTC) for sample in samples if sample.name == totals.BACKUP.name
    }
