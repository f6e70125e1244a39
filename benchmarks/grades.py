"""How much one round of grades on the top five documents improves the ranking of the others."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, median
from typing import Any

from agents.simulation.actions import SimulatedClient, best_by_source
from search.core.edits import Label
from search.evaluation.beir import Query
from search.evaluation.experiment import ranking_scores
from search.evaluation.stats import paired_interval
from search.models import Collection

GRADED = 5
_LISTED = 40  # passages, so that ten ungraded documents are among them


def measure(collection: Collection, queries: Sequence[Query]) -> dict[str, Any]:
    """Graded documents are taken out of both rankings and out of the labels."""
    user, residual, times = SimulatedClient(collection.owner, collection), [], []
    rankings: tuple[dict[str, list[str]], ...] = ({}, {})
    for query in queries:
        run = user.ask(query.text, _LISTED)
        graded = dict(list(best_by_source(run).items())[:GRADED])
        left = {source: grade for source, grade in query.grades.items() if grade > 0 and source not in graded}
        if not (graded and left):
            continue
        labels = (
            Label(passage=passage.id, grade=2 if query.grades.get(key, 0) > 0 else 0) for key, passage in graded.items()
        )
        child = user.edit(run, *labels)
        residual.append(replace(query, grades=left))
        times.append([sum(version.record.timings_ms.values()) for version in (run, child)])
        for ranking, version in zip(rankings, (run, child), strict=True):
            ranking[query.id] = [source for source in best_by_source(version) if source not in graded]
    before, after = (ranking_scores(residual, ranking)["nDCG@10"] for ranking in rankings)
    return {
        "questions": len(residual),
        "before": round(fmean(before), 3),
        "after": round(fmean(after), 3),
        "relative gain": round(fmean(after) / fmean(before) - 1, 3),
        "gain (95%)": [round(bound, 3) for bound in paired_interval(after, before)],
        "median ms of the run and of the edit": [round(median(column)) for column in zip(*times, strict=True)],
    }
