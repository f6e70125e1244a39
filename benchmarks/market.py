"""The studies of `benchmarks.store`."""

import json
import random
import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import connection

from feedback import actions as feedback
from feedback.models import PatternKey, Template, Version
from feedback.schemas.patterns import is_telling, words
from feedback.schemas.template_spec import TemplateSpec, checked, steps_of
from feedback.store import authoring, drafting, offers, queries, usage
from feedback.store.matching import lookup
from search.core import edits as v
from search.core.plan import Plan
from search.core.record import Record
from search.evaluation.beir import Query
from search.inference import cache
from search.models import Collection, Run
from search.runs import actions, execution
from search.runs.editing import last_step
from search.text.names import phrases

_SLIPS = 0.1


def recall(record: Record | None, query: Query) -> float:
    listed = list(dict.fromkeys(item.passage.source for item in record.evidence or ()))[:5] if record else []
    return len(set(listed) & set(query.grades)) / len(query.grades)


def plans_of(folder: Path, train: Sequence[Query]) -> dict[str, list[str]]:
    """The searches that a simulated author enters for each question. None holds an answer.

    They are the data set's decomposition. Without one, they look up each supporting document that the question names,
    and lead on from it with the question's other words if there is one that it does not name.
    """

    def rows(name: str) -> dict[str, dict[str, Any]]:
        return {row["_id"]: row for row in map(json.loads, (folder / name).read_text(encoding="utf-8").splitlines())}

    questions, documents, plans = rows("queries.jsonl"), rows("corpus.jsonl"), {}
    for query in train:
        if steps := questions[query.id]["metadata"].get("decomposition"):
            plans[query.id] = [step["question"].replace(" >>", "") for step in steps]
            continue
        titles = [re.sub(r" \(.*", "", documents[pk]["title"]) for pk in sorted(query.grades)]
        named = plans[query.id] = [title for title in titles if title in query.text]
        if len(named) == 1:
            named.append("#1 " + " ".join(phrases(query.text.replace(named[0], ","))))
    return plans


def shifted(step: str, by: int) -> str:
    return re.sub(r"#(\d)", lambda mark: f"#{int(mark[1]) + by}", step)


class Market:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        Collection.objects.filter(pk=collection.pk).update(public=True)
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

    def author(self, train: Sequence[Query], plans: Mapping[str, Sequence[str]]) -> None:
        """The plan goes after the question's own search. Its answers are never used."""
        saved: set[tuple[str, ...]] = set()
        for query in (each for each in train if plans[each.id]):
            run = self.ask(self.writer, query.text)
            assert run.record.plan
            last = max(step.number for step in run.record.plan.subqueries)
            steps = [shifted(text, last) for text in plans[query.id]]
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
        index = self.collection.live_index()
        assert index
        lookup.store_vectors(list(PatternKey.objects.all()), index)
        print(f"{len(saved)} templates from {len(train)} training questions")

    def reuse(self, test: Sequence[Query]) -> list[tuple[float, float]]:
        """The first offer is taken. Returns each such question's recall with it and without."""
        matched, pairs = 0, []
        for query in (each for each in test if offers.matching_offers(self.reader, self.imagined(each.text))):
            run, matched = self.ask(self.reader, query.text), matched + 1
            if offered := offers.select_offers(self.reader, run, offers.matching_offers(self.reader, run)):
                child, _ = usage.apply(offered[0].listing, run, offered[0].slots)
                execution.execute(child)
                pairs.append((recall(child.record, query), recall(run.record, query)))
        print(f"Of {len(test)} test questions, {matched} match a template and {len(pairs)} get an offer")
        return pairs

    def strays(self, name: str, collection: Collection, questions: Sequence[str]) -> None:
        """Questions that no template was made for, over their own documents."""
        elsewhere, index, counts = copy(self), collection.live_index(), Counter[str]()
        assert index
        elsewhere.collection = collection
        Collection.objects.filter(pk=collection.pk).update(public=True)
        lookup.store_vectors(list(PatternKey.objects.all()), index)
        for question in questions:
            if offers.matching_offers(self.reader, elsewhere.imagined(question)):
                run = elsewhere.ask(self.reader, question)
                matched = offers.matching_offers(self.reader, run)
                for kind, found in (("match", matched), ("offer", offers.select_offers(self.reader, run, matched))):
                    counts[f"{kind} of any template"] += bool(found)
                    counts[f"{kind} of a saved one"] += any(not offer.listing.template.starter for offer in found)
        print(f"{name}, {len(questions)} questions:", dict(counts), flush=True)

    def ranking(self, train: Sequence[Query], people: int) -> None:
        """Each of six templates gets a twin that searches for the wrong things, and simulated users judge both."""
        chance, made = random.Random(0), []
        fits: dict[int, list[Query]] = {}
        for query in train:
            for offer in offers.matching_offers(self.reader, self.imagined(query.text)):
                fits.setdefault(offer.listing.template.pk, []).append(query)
        judges = [User.objects.create_user(f"simulated-store-{number}") for number in range(people)]
        for pk in sorted(fits, key=lambda key: -len(fits[key]))[:6]:
            sound = queries.listing(self.reader, pk).about
            twin = self.publish(replace(sound, steps=tuple(steps_of([chance.choice(train).text]))))
            made.append((pk, twin.pk))
            for judge in judges:
                for offered in made[-1]:
                    self._judge(judge, offered, chance.choice(fits[pk]), chance)
        if not made:
            return print("No template fits a training question")
        order = list(queries.browse(self.reader).values_list("pk", flat=True))
        pairs = [order.index(good) < order.index(bad) for good, _ in made for _, bad in made]
        means = [fmean(Template.objects.get(pk=pair[at]).benefit for pair in made) for at in (0, 1)]
        print(
            f"Saved plans outrank harmful twins in {sum(pairs)} of {len(pairs)} pairs;",
            f"benefit {means[0]:.2f} and {means[1]:.2f}",
        )

    def speed(self, test: Sequence[Query], count: int) -> None:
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
        for at in range(count):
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
        rows = (PatternKey.of(version, spec.patterns[0]) for version, spec in zip(versions, specs, strict=True))
        index = self.collection.live_index()
        assert index
        lookup.store_vectors(PatternKey.objects.bulk_create(rows), index)
        with connection.cursor() as cursor:
            cursor.execute(
                "UPDATE feedback_template t SET latest_id = v.id, published_id = v.id "
                "FROM feedback_version v WHERE v.template_id = t.id AND latest_id IS NULL"
            )
            cursor.execute("ANALYZE feedback_template, feedback_version, feedback_cue, feedback_patternvector")
        searching, matching = [], []
        for query in test:
            cache.forget()
            started = time.perf_counter()
            run = self.ask(self.reader, query.text)
            searching.append(time.perf_counter() - started)
            offers.matching_offers(self.reader, run)
            matching.append(time.perf_counter() - started - searching[-1])
        print(
            f"Among {Template.objects.count()} templates, matching takes a median of {1000 * median(matching):.0f} ms",
            end=" ",
        )
        print(f"(mean {1000 * fmean(matching):.0f}, at most {1000 * max(matching):.0f})")
        print(f"beside a median search of {1000 * median(searching):.0f} ms")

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

    def imagined(self, question: str) -> Run:
        """Enough of a run to match templates to."""
        run = Run(collection=self.collection, question=question, status=Run.Status.DONE)
        run.record = Record(plan=Plan.from_texts(question, [question]))
        return run
