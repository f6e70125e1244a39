"""Whether templates match other people's words, with the right slots. It prints only totals.

python -m benchmarks.rewordings FILE [--unrelated FOLDER...] [--sample N] [--questions N] [--keep]

A simulated author saves each of the file's templates from its example, with a search for each slot and the
pattern's own words. All are in the store together, with the starters. No use is kept, so nothing is learned from one
rewording for the next. It is all rolled back at the end.
"""

import argparse
import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import django

from benchmarks.rewording_cases import Case, questions_of, read_cases

if TYPE_CHECKING:
    from benchmarks.market import Market


def measure(market: "Market", cases: Sequence[Case]) -> Counter[str]:
    from feedback import actions
    from feedback.models import PatternKey
    from feedback.schemas.patterns import SLOT
    from feedback.schemas.template_spec import TemplateSpec, steps_of
    from feedback.store import authoring, offers, queries
    from feedback.store.matching import lookup
    from search.core.edits import AddSubquery
    from search.runs.actions import Asker

    saved = []
    for case in cases:
        asked = market.ask(market.writer, case.example.question, learn=True)
        corrected, _ = actions.correct(Asker(market.writer), asked, [AddSubquery(text="details")])
        topic = " ".join(SLOT.sub(" ", case.pattern).strip("?？").split())
        searches = [f"{slot[0]} {topic}" for slot in SLOT.finditer(case.pattern)] or [topic]
        spec = TemplateSpec(case.pattern[:80], (case.pattern,), tuple(steps_of(searches)))
        saved.append(authoring.save_run(market.writer, corrected, spec).pk)
        authoring.publish(queries.own(market.writer, saved[-1]), "everyone", 0, 1)
    index = market.collection.live_index()
    assert index
    lookup.store_vectors(list(PatternKey.objects.all()), index)

    def slots_by_template(question: str) -> dict[int, dict[str, str]]:
        matched = offers.matching_offers(market.reader, market.imagined(question))
        return {offer.listing.template.pk: offer.slots for offer in matched}

    counts: Counter[str] = Counter()
    for template, case in zip(saved, cases, strict=True):
        for rewording in case.rewordings:
            found = slots_by_template(rewording.question)
            counts["rewordings"] += 1
            counts["matched"] += template in found
            counts["with the right slots"] += template in found and rewording.is_filled_by(found[template])
            counts["matched to another of the file's"] += any(pk in saved and pk != template for pk in found)
        counts["look-alikes"] += len(case.others)
        counts["look-alikes matched"] += sum(template in slots_by_template(question) for question in case.others)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--unrelated", type=Path, nargs="+", default=[], help="English questions that should get no offer"
    )
    parser.add_argument("--sample", type=int, help="templates, at most. The file's first are taken")
    parser.add_argument("--questions", type=int, default=300, help="of each unrelated folder, at most")
    parser.add_argument("--keep", action="store_true", help="keep their collections for the next run")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
    django.setup()
    from django.db import transaction

    from benchmarks.defaults import datasets
    from benchmarks.market import Market
    from search.inference import anchors
    from search.ingest import intake
    from search.management import scratch
    from search.text.language import is_chinese
    from whetstone.runtime.preparation import backing_services

    cases, total = read_cases(options.file)[: options.sample], Counter[str]()
    with backing_services(migrate=True), ExitStack() as stack:
        unrelated = {
            folder: stack.enter_context(datasets.load(folder, 1, options.keep)) for folder in options.unrelated
        }
        for name, texts in (("English", anchors.ENGLISH), ("Chinese", anchors.CHINESE)):  # which choose the models
            if not (own_cases := [case for case in cases if is_chinese(case.pattern) == (name == "Chinese")]):
                continue
            lines = "\n".join(json.dumps({"source": str(at), "text": one.answer}) for at, one in enumerate(texts))
            documents = intake.from_lines(lines.encode(), "anchors.jsonl")
            with scratch.filled(f"eval-rewordings-{name.lower()}", documents, name, False) as own, transaction.atomic():
                market = Market(own)
                counts = measure(market, own_cases)
                total.update(counts)
                print(name, dict(counts), flush=True)
                for folder in unrelated if name == "English" else ():
                    theirs = unrelated[folder].index.collection
                    assert theirs
                    market.strays(folder.name, theirs, questions_of(folder, "test")[: options.questions])
                transaction.set_rollback(True)
    print("Both", dict(total), f"{total['with the right slots'] / total['rewordings']:.1%}")


if __name__ == "__main__":
    main()
