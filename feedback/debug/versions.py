"""A run's versions."""

from feedback.debug import blame
from search import access
from search.core.edits import Stage
from search.core.record import AppliedEdit
from search.models import Run
from search.redaction import for_same_viewer
from search.runs.actions import Asker

_MAX_VERSIONS = 100


def lineage(run: Run) -> list[Run]:
    """From the first version to this one. Of a very long line, the first and the latest."""
    family = dict(Run.objects.filter(family=run.family).values_list("pk", "parent"))
    line = [run.pk]
    while parent := family.get(line[-1]):
        line.append(parent)
    wanted = line[1:] if len(line) <= _MAX_VERSIONS else [*line[1 : _MAX_VERSIONS - 1], line[-1]]
    ancestors = Run.objects.in_bulk(wanted)
    return [*(for_same_viewer(run, ancestors[pk]) for pk in reversed(wanted) if pk in ancestors), run]


def stage_at_fault(run: Run) -> Stage | None:
    return blame.stage_at_fault([version.record for version in lineage(run)])


def visible_versions(asker: Asker, run: Run) -> list[Run]:
    """Those that led to this one, and the asker's own other versions, oldest first."""
    line = lineage(run)
    own = access.own_runs(asker.user, asker.visitor).filter(family=run.family)
    others = own.exclude(pk__in=[version.pk for version in line])[:_MAX_VERSIONS]
    return sorted([*line, *(for_same_viewer(run, version) for version in others)], key=lambda version: version.created)


def edit_changes(parent: Run | None, run: Run) -> tuple[list[AppliedEdit], list[AppliedEdit]]:
    """The edits that the version made, and those that it undid."""
    standing = {applied.id for applied in run.record.edits}
    undone = [applied for applied in parent.record.edits if applied.id not in standing] if parent else []
    return [applied for applied in run.record.edits if applied.run == str(run.pk)], undone
