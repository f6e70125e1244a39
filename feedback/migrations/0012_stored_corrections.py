"""Stored pinned questions, pins, exclusions and corrected plans become fixes.

Those of owners and contributors hold for everyone, and anyone else's stay their own. A private search logs nothing.
"""

import hashlib
from typing import Any

from django.db import migrations, models

from feedback.memory.similarity import wording_key

CONTRIBUTOR = 20
PLAN_OPS = ("add_subquery", "rewrite_subquery", "remove_subquery", "move_subquery", "answer_subquery")


def make_fixes(apps: Any, schema_editor: Any) -> None:
    _from_pinned_questions(apps)
    schema_editor.execute("SELECT setval(pg_get_serial_sequence('feedback_fix', 'id'), max(id)) FROM feedback_fix")
    for collection in apps.get_model("search", "Collection").objects.all():
        editors = {
            collection.owner_id,
            *collection.memberships.filter(role__gte=CONTRIBUTOR).values_list("user", flat=True),
            *collection.group_memberships.filter(role__gte=CONTRIBUTOR).values_list("group__user", flat=True),
        } - {None}
        corrections = apps.get_model("feedback", "Correction").objects.filter(collection=collection)
        corrections.filter(user__in=editors).update(shared=True)
        _from_votes(apps, collection, editors)
        _from_plans(apps, corrections)
    due = models.F("changes") + 1
    apps.get_model("feedback", "Memory").objects.update(changes=due, voted=due)


def _from_pinned_questions(apps: Any) -> None:
    """They keep their ids, which training reports name. The next refresh gives their questions terms and vectors.

    One whose words have changed is retired, since nobody has vouched for the new ones.
    """
    for guard in apps.get_model("feedback", "RegressionQuery").objects.select_related("document"):
        collection = {"collection_id": guard.collection_id}
        apps.get_model("feedback", "Memory").objects.get_or_create(**collection)
        topic, _ = apps.get_model("feedback", "LoggedQuery").objects.get_or_create(
            **collection,
            digest=hashlib.sha256(guard.question.encode()).hexdigest(),
            defaults={"text": guard.question, "terms": {}, "encoder": "", "vector": [0.0]},
        )
        fix = _fix(apps, topic, id=guard.pk, kind="quote", shared=True, retired=guard.quote not in guard.document.text)
        fix.sources.create(document=guard.document, name=guard.document.source, text=guard.quote)


def _from_votes(apps: Any, collection: Any, editors: set[int]) -> None:
    votes = apps.get_model("feedback", "Vote").objects.filter(collection=collection, by_agent=False)
    decisions = votes.filter(event__kind__in=["pin", "exclude"])
    for vote in decisions.exclude(value=0).select_related("event", "topic").order_by("pk"):
        same = {"user": vote.user_id, "visitor": vote.visitor, "topic": vote.topic_id, "passage": vote.passage}
        later = votes.filter(**same, pk__gt=vote.pk).exclude(value=0).exclude(event__kind="move_passage")
        if not later.filter(models.Q(value__lt=0) if vote.value > 0 else models.Q(value__gt=0)).exists():
            kind, event = "pin" if vote.value > 0 else "exclusion", vote.event
            passages = apps.get_model("search", "Passage").objects.filter(document=vote.document_id)
            text = passages.filter(pk=vote.passage).values_list("text", flat=True).first()
            fix = _fix(apps, vote.topic, kind=kind, shared=vote.user_id in editors, edits=[event.edit], **_of(event))
            fix.retired = not text and event.quote not in vote.document.text  # its passage had been lost
            fix.save()
            fix.sources.create(
                document_id=vote.document_id, name=event.source, passage=vote.passage, text=text or event.quote
            )
    decisions.delete()


def _from_plans(apps: Any, corrections: Any) -> None:
    """Each person's last version of a run that has just their standing corrections."""
    made: dict[tuple[object, ...], list[Any]] = {}
    for correction in corrections.filter(event__stage="plan").select_related("event", "topic").order_by("pk"):
        made.setdefault((correction.event.family, correction.user_id, correction.visitor), []).append(correction)
    for (family, user, visitor), own in made.items():
        versions = apps.get_model("search", "Run").objects.filter(family=family)
        last = versions.filter(user=user, visitor=visitor, status="done").order_by("-created").first()
        record, event = last.record_data if last else {}, own[-1].event
        edits = [applied["id"] for applied in record.get("edits", ()) if applied["edit"]["op"] in PLAN_OPS]
        if not edits or record["unedited"]["plan"]["standalone"] != last.question:
            continue
        steps = [
            {"id": step["id"], "text": step["text"], "answer": step.get("answer", ""), "kind": step.get("kind", "")}
            for step in record["plan"]["subqueries"]
            if not (record.get("borrowed") and step.get("kind") in ("node", "lookup"))
        ]
        listed = sorted({pk for documents in versions.values_list("documents", flat=True) for pk in documents})
        if steps:
            plan = {"kind": "plan", "steps": steps, "edits": edits, "inherits": listed}
            _fix(apps, own[-1].topic, shared=own[-1].shared, **plan, **_of(event))


def _of(event: Any) -> dict[str, Any]:
    person = {"user_id": event.user_id, "visitor": event.visitor}
    return person | {"event": event, "family": event.family, "decided": event.created}


def _fix(apps: Any, topic: Any, **fields: Any) -> Any:
    collection = {"collection_id": topic.collection_id}
    fix = apps.get_model("feedback", "Fix").objects.create(**collection, question=topic.text, **fields)
    fix.wordings.create(**collection, topic=topic, key=wording_key(topic.text))
    return fix


class Migration(migrations.Migration):
    dependencies = [("feedback", "0011_fixes")]

    operations = [migrations.RunPython(make_fixes, migrations.RunPython.noop)]
