import json
import re
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from statistics import fmean, median
from typing import Any

from django.core.management import BaseCommand
from rich.progress import track

from search.collections import actions as collections
from search.evaluation import beir, experiment, stats
from search.evaluation.experiment import Configuration, Outcome
from search.ingest import queue
from search.management import scratch
from search.management.terminal import finish, operator, stderr
from search.messages import Problem
from search.models import Collection, Job

COMPARED = ("retriever=keyword,depth=fast", "retriever=dense,depth=fast", "depth=fast", "depth=auto")


class Command(BaseCommand):
    help = "Compare configurations on a data set in the BEIR layout. Writes a TREC run file for each."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", metavar="FOLDER", type=Path)
        parser.add_argument(
            "--config",
            action="append",
            type=_configuration,
            metavar="STAGE=METHOD,...",
            help=f"repeatable; the first is the baseline (default: {' '.join(COMPARED)})",
        )
        parser.add_argument("--split", default="test", help="which of qrels/ to use (default: test)")
        parser.add_argument("--sample", type=_positive, metavar="N", help="at most this many queries (default: all)")
        parser.add_argument("--output", type=Path, default=Path("runs"), metavar="FOLDER", help="default: ./runs")
        parser.add_argument("--keep", action="store_true", help="keep the collection, so that the next run reuses it")
        parser.add_argument("--json", action="store_true", help="print the figures as JSON")

    def handle(self, *, folder: Path, output: Path, split: str, **options: Any) -> None:
        corpus, queries = beir.corpus_of(folder), beir.queries_of(folder, split, options["sample"])
        try:
            output.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Problem("Cannot write to %(path)s: %(why)s.", path=str(output), why=error.strerror or "") from None
        outcomes: list[Outcome] = []
        with scratch.collection_of(corpus, options["keep"]) as collection:
            if failed := list(collection.jobs.filter(status=Job.Status.FAILED).defer("text", "layout")):
                stderr.print(f"{len(failed)} documents were left out, such as {failed[0].source}: {failed[0].error}")
            configurations = options["config"] or [Configuration.parse(text) for text in COMPARED]
            if any(configuration.methods.retriever == "colbert" for configuration in configurations):
                _add_token_vectors(collection)
            index = collection.live_index()
            assert index
            for configuration in configurations:
                shown = track(
                    queries, configuration.name, console=stderr, transient=True, disable=not stderr.is_terminal
                )
                outcomes.append(outcome := experiment.evaluate(index, configuration, shown))
                name = re.sub(r"[=,]", "-", configuration.name)
                path = output / f"{folder.resolve().name}.{split}.{name}.trec"
                path.write_text("".join(outcome.trec_lines()), encoding="utf-8")
        rows = [_figures(outcome, outcomes[0]) for outcome in outcomes]
        self.stdout.write(json.dumps(rows, indent=2) if options["json"] else _table(rows))
        stderr.print(f"{len(queries)} queries of the {split} split. Run files are in {output}.")


def _add_token_vectors(collection: Collection) -> None:
    """Without them the ColBERT retriever would give hybrid search's figures under its own name."""
    collections.update(collection, operator(), methods=collection.methods | {"retriever": "colbert"})
    finish(collection, "Indexing for ColBERT")
    if error := queue.progress(collection).index_error:
        raise Problem("%(why)s", why=error)


def _figures(outcome: Outcome, baseline: Outcome) -> dict[str, Any]:
    interval = stats.paired_interval(outcome.scores["nDCG@10"], baseline.scores["nDCG@10"])
    return {
        "Configuration": outcome.configuration.name,
        **{name: round(fmean(values), 3) for name, values in outcome.scores.items()},
        "Median ms": round(median(outcome.milliseconds)),
        "nDCG@10 gain (95%)": None if outcome is baseline else [round(bound, 3) for bound in interval],
    }


def _table(rows: list[dict[str, Any]]) -> str:
    """Markdown, ready to paste."""

    def cell(value: Any) -> str:
        if isinstance(value, list):
            return "{:+.3f} to {:+.3f}".format(*value)
        return f"{value:.3f}" if isinstance(value, float) else "baseline" if value is None else str(value)

    lines = [list(rows[0]), *([cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def _configuration(text: str) -> Configuration:
    try:
        return Configuration.parse(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def _positive(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise ArgumentTypeError("give a whole number above 0")
    return int(text)
