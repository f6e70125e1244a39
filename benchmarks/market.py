"""The studies of `benchmarks.store`."""

import json
import random
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import connection

from feedback import actions as feedback
from feedback.models import PatternKey, Template, Version
from feedback.schemas.patterns import Pattern, is_telling, words
from feedback.schemas.template_spec import TemplateSpec, checked, steps_of
from feedback.store import authoring, drafting, offers, queries, usage
from search.core import edits as v
from search.core.plan import Plan
from search.core.record import Record
from search.evaluation.beir import Query
from search.evaluation.stats import paired_interval
from search.inference import cache
from search.models import Collection, Run
from search.runs import actions, execution
from search.runs.editing import last_step

_JUDGES, _SLIPS, _TEMPLATES = 8, 0.1, 10_000


def recall(record: Record | None, query: Query) -> float:
    listed = list(dict.fromkeys(item.passage.source for item in record.evidence or ()))[:5] if record else []
    return len(set(listed) & set(query.grades)) / len(query.grades)


def shifted(step: str, by: int) -> str:
    return re.sub(r"#(\d)", lambda mark: f"#{int(mark[1]) + by}", step.replace(" >>", ""))


class Market:
    def __init__(self, collection: Collection, folder: Path) -> None:
        self.collection = collection
        Collection.objects.filter(pk=collection.pk).update(public=True)
        rows = map(json.loads, (folder / "queries.jsonl").read_text(encoding="utf-8").splitlines())
        self._plans = {row["_id"]: [step["question"] for step in row["metadata"]["decomposition"]] for row in rows}
        self.writer, self.reader = (
            User.objects.create_user(f"simulated-store-{name}") for name in ("author", "reader")
        )

    def ask(self, user: User, text: str, learn: bool = False) -> Run:
        run = actions.ask(actions.Asker(user), self.collection, text, limit=20, learn=learn)
        execution.execute(run)
        return run

    def publish(self, spec: TemplateSpec) -> Template:
        template = authoring.create(self.writer, checked(spec.as_json()), self.collection.pk)
        authoring.publish(queries.own(self.writer, template.pk), "everyone", 0, 1)
        return template

    def author(self, train: Sequence[Query]) -> None:
        """The plan goes after the question's own search. Its answers are never used."""
        saved: set[tuple[str, ...]] = set()
        for query in train:
            run = self.ask(self.writer, query.text)
            assert run.record.plan
            last = max(step.number for step in run.record.plan.subqueries)
            steps = [shifted(text, last) for text in self._plans[query.id]]
            try:
                child, _ = feedback.correct(
                    actions.Asker(self.writer), run, [v.AddSubquery(text=text) for text in steps]
                )
                execution.execute(child)
                draft = drafting.draft(self.writer, child).spec
                if draft.patterns not in saved:
                    self.publish(replace(draft, title=f"Plan {len(saved) + 1}"))
                    saved.add(draft.patterns)
            except (ValidationError, v.Refused):
                continue
        print(f"{len(saved)} templates from {len(train)} training questions")

    def reuse(self, test: Sequence[Query]) -> None:
        """The first offer is taken."""
        plain, templated = [], []
        for query in (
            candidate for candidate in test if offers.matching_offers(self.reader, self._imagined(candidate))
        ):
            run = self.ask(self.reader, query.text)
            if offered := offers.select_offers(self.reader, run):
                child, _ = usage.apply(offered[0].listing, run)
                execution.execute(child)
                plain.append(recall(run.record, query))
                templated.append(recall(child.record, query))
        low, high = paired_interval(templated, plain)
        print(f"Coverage: {len(plain)} of {len(test)}. Recall@5 on those: auto {fmean(plain):.3f},", end=" ")
        print(f"with the template {fmean(templated):.3f} (gain {low:+.3f} to {high:+.3f})")

    def strays(self, unrelated: Sequence[Query]) -> None:
        count = sum(bool(offers.matching_offers(self.reader, self._imagined(question))) for question in unrelated)
        print(f"Offered for {count} of {len(unrelated)} unrelated questions")

    def ranking(self, train: Sequence[Query]) -> None:
        """Each of six templates gets a twin that searches for the wrong things, and simulated users judge both."""
        chance, made = random.Random(0), []
        fits: dict[int, list[Query]] = {}
        for query in train:
            for offer in offers.matching_offers(self.reader, self._imagined(query)):
                fits.setdefault(offer.listing.template.pk, []).append(query)
        judges = [User.objects.create_user(f"simulated-store-{number}") for number in range(_JUDGES)]
        for pk in sorted(fits, key=lambda key: -len(fits[key]))[:6]:
            sound = queries.listing(self.reader, pk).about
            twin = self.publish(replace(sound, steps=tuple(steps_of([chance.choice(train).text]))))
            made.append((pk, twin.pk))
            for judge in judges:
                for offered in made[-1]:
                    self._judge(judge, offered, chance.choice(fits[pk]), chance)
        order = list(queries.browse(self.reader).values_list("pk", flat=True))
        pairs = [order.index(good) < order.index(bad) for good, _ in made for _, bad in made]
        means = [fmean(Template.objects.get(pk=pair[at]).benefit for pair in made) for at in (0, 1)]
        print(
            f"Saved plans outrank harmful twins in {sum(pairs)} of {len(pairs)} pairs;",
            f"benefit {means[0]:.2f} and {means[1]:.2f}",
        )

    def speed(self, test: Sequence[Query]) -> None:
        """The store is filled with the saved patterns, half of them with one word swapped for another of theirs."""
        chance, saved = random.Random(0), [version.spec for version in Version.objects.all()]
        known = sorted(
            {
                text[w.start : w.end]
                for original in saved
                for text in original.patterns
                for w in words(text)
                if is_telling(w.key) and w.end - w.start > 3
            }
        )
        specs = []
        for at in range(_TEMPLATES):
            sound = chance.choice(saved)
            text = (
                re.sub(r"(?<!\{)\b[a-z]{4,}\b", chance.choice(known), sound.patterns[0], count=1)
                if at % 2
                else sound.patterns[0]
            )
            specs.append(replace(sound, patterns=(text,)))
        templates = Template.objects.bulk_create(Template(author=self.writer, visibility="everyone") for _ in specs)
        versions = Version.objects.bulk_create(
            Version(template=template, number=1, data=own.as_json())
            for template, own in zip(templates, specs, strict=True)
        )
        patterns = (Pattern.parse(spec.patterns[0]) for spec in specs)
        PatternKey.objects.bulk_create(
            PatternKey(version=version, anchor=own.anchor, keys=own.keys)
            for version, own in zip(versions, patterns, strict=True)
        )
        with connection.cursor() as cursor:
            cursor.execute(
                "UPDATE feedback_template t SET latest_id = v.id, published_id = v.id "
                "FROM feedback_version v WHERE v.template_id = t.id AND latest_id IS NULL"
            )
            cursor.execute("ANALYZE feedback_template, feedback_version, feedback_cue")
        searching, matching = [], []
        for query in test:
            cache.forget()
            started = time.perf_counter()
            run = self.ask(self.reader, query.text)
            searching.append(time.perf_counter() - started)
            offers.matching_offers(self.reader, run)
            matching.append(time.perf_counter() - started - searching[-1])
        print(f"Among {Template.objects.count()} templates, matching takes {1000 * fmean(matching):.1f} ms", end=" ")
        print(f"(at most {1000 * max(matching):.0f}) beside a median search of {1000 * median(searching):.0f} ms")

    def _judge(self, user: User, template: int, query: Query, chance: random.Random) -> None:
        """They undo what finds fewer of the right documents and like what finds more, and slip one time in ten."""
        run = self.ask(user, query.text, learn=True)
        try:
            child, _ = usage.apply(queries.listing(user, template), run)
        except ValidationError:
            return
        execution.execute(child)
        gain = (
            chance.choice((-1, 1))
            if chance.random() < _SLIPS
            else recall(child.record, query) - recall(run.record, query)
        )
        if gain:
            edits = [v.Rate(value=1)] if gain > 0 else last_step(child)
            execution.execute(feedback.correct(actions.Asker(user), child, edits)[0])

    def _imagined(self, query: Query) -> Run:
        """Enough of a run to match templates to."""
        run = Run(collection=self.collection, question=query.text, status=Run.Status.DONE)
        run.record = Record(plan=Plan.from_texts(query.text, [query.text]))
        return run
