import os
import time
from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand

from feedback import refresh
from feedback.models import Training
from feedback.schemas.release_config import Options
from feedback.training import describe, job, schedule
from feedback.training.registry import PARTS
from search.management.terminal import collection_named, finish, stderr
from search.messages import Problem


class Command(BaseCommand):
    help = "Run tonight's training now. A new release goes live only if it proves better."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--collection", required=True, metavar="SLUG")
        parser.add_argument("--part", action="append", default=[], choices=PARTS, help="train only this; repeatable")
        parser.add_argument("--berm", action="store_true", help="add BERM's losses when the whole encoder is trained")
        parser.add_argument("--warm-up", action="store_true", help="train on questions made from the documents' text")

    def handle(self, **options: Any) -> None:
        collection = collection_named(options["collection"])
        if self._called_from_command_line:  # type: ignore[attr-defined]
            os.nice(10)  # as the workers are
        finish(collection, "Indexing")
        refresh.refresh(collection.pk)
        wanted = Options(tuple(options["part"]), options["berm"], options["warm_up"])
        try:
            training = _ended(schedule.start(collection, wanted, wake=False))
        except ValidationError as error:
            raise Problem("%(why)s", why=error.messages[0]) from None
        except KeyboardInterrupt:
            schedule.stop(collection.pk)
            raise
        if training.status == Training.Status.FAILED:
            raise Problem("%(why)s", why=describe.summary(training))
        finish(collection, "Reindexing")
        refresh.refresh(collection.pk)
        self.stdout.write("\n".join(describe.verdict(training.report)))
        for attempt in training.report.attempts:
            self.stdout.write(f"  {PARTS[attempt.part].label} ({attempt.part}): {describe.fate(attempt)}")
        if training.release:
            self.stdout.write(describe.standing(training.release))


def _ended(training: Training) -> Training:
    with stderr.status(describe.step("")) as status:

        def show(step: str, share: float) -> None:
            status.update(f"{describe.step(step)}… {share:.0%}")

        while training.status in Training.OPEN:
            if not job.work(training.collection_id, show):  # a worker is at it, or at another collection's
                show(training.step, training.progress / 100)
                time.sleep(0.5)
            if not (found := Training.objects.filter(pk=training.pk).first()):
                raise Problem("The collection has been deleted.")
            training = found
    return training
