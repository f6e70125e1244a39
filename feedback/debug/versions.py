"""A run's versions."""

from django.db.models import Q

from feedback.debug import blame
from search import access
from search.core.edits import Stage
from search.core.record import AppliedEdit
from search.models import Run
from search.redaction import for_same_viewer
from search.runs.actions import Asker

MOST = 100


def lineage(run: Run) -> list[Run]:
    """From the first version to this one. Of a very long line, the first and the latest."""
    family = dict(Run.objects.filter(family=run.family).values_list("pk", "parent"))
    line = [run.pk]
    while parent := family.get(line[-1]):
        line.append(parent)
    wanted = line[1:] if len(line) <= MOST else [*line[1 : MOST - 1], line[-1]]
    found = Run.objects.in_bulk(wanted)
    return [*(for_same_viewer(run, found[pk]) for pk in reversed(wanted) if pk in found), run]


def stage_at_fault(run: Run) -> Stage | None:
    return blame.stage_at_fault([each.record for each in lineage(run)])


def known_to(asker: Asker, run: Run) -> list[Run]:
    """Those that led to this one, and the asker's own other versions, oldest first."""
    line = lineage(run)
    others = access.own_runs(asker.user, asker.visitor).filter(~Q(pk__in=[each.pk for each in line]), family=run.family)
    return sorted([*line, *(for_same_viewer(run, each) for each in others[:MOST])], key=lambda each: each.created)


def step(parent: Run | None, run: Run) -> tuple[list[AppliedEdit], list[AppliedEdit]]:
    """The edits that the version made, and those that it undid."""
    standing = {each.id for each in run.record.edits}
    undone = [each for each in parent.record.edits if each.id not in standing] if parent else []
    return [each for each in run.record.edits if each.run == str(run.pk)], undone
