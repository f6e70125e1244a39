"""The shape of `search.runs.export.as_json`, for the OpenAPI page."""

from typing import Any

from rest_framework import serializers as s

from search.edits.vocabulary import STAGES
from search.models import Run


class Subquery(s.Serializer[Any]):
    id = s.CharField()
    text = s.CharField()
    answer = s.CharField(required=False, help_text="Only if the user gave one.")


class StandingEdit(s.Serializer[Any]):
    """With the edit's own fields besides."""

    id = s.CharField(help_text="What `undo` takes.")
    run = s.UUIDField(help_text="The version that it made.")
    stage = s.ChoiceField(STAGES)
    actor = s.CharField(help_text="`person`, or `agent` if the asker's agent made it by itself.")
    op = s.CharField()


class Passage(s.Serializer[Any]):
    passage = s.IntegerField()
    document = s.IntegerField()
    source = s.CharField()  # type: ignore[assignment]
    title = s.CharField(allow_blank=True)
    heading = s.CharField(allow_blank=True)
    page = s.IntegerField(allow_null=True)
    date = s.DateField(allow_null=True)
    url = s.CharField(allow_blank=True)
    text = s.CharField()


class Evidence(Passage):
    score = s.FloatField(help_text="Comparable within one run only.")
    shares = s.DictField(child=s.FloatField(), help_text="The parts of the score, by name.")
    subqueries = s.ListField(child=s.CharField(), help_text="Those that found it.")
    grade = s.IntegerField(allow_null=True, help_text="From a `label` edit.")
    pinned = s.BooleanField()
    kept = s.BooleanField(help_text="The answerer was given it.")
    deleted = s.BooleanField(help_text="Its document has since been deleted, so its text is blank.")


class Citation(s.Serializer[Any]):
    passage = s.IntegerField()
    quote = s.CharField(help_text="An exact substring of the passage's text.")
    page = s.IntegerField(allow_null=True)


class Sentence(s.Serializer[Any]):
    id = s.CharField()
    text = s.CharField()
    origin = s.ChoiceField(["source", "model", "user"])
    citations = Citation(many=True)


class Answer(s.Serializer[Any]):
    text = s.CharField(allow_blank=True)
    abstained = s.BooleanField(help_text="The answer is not in these documents.")
    sentences = Sentence(many=True)


class RunDetail(s.Serializer[Any]):
    id = s.UUIDField()
    parent = s.UUIDField(allow_null=True)  # type: ignore[assignment]
    collection = s.CharField()
    session = s.CharField()
    question = s.CharField()
    status = s.ChoiceField(Run.Status.values)
    created = s.DateTimeField()
    depth = s.CharField()
    limit = s.IntegerField()
    learn = s.BooleanField()
    filters = s.DictField()
    style = s.DictField()  # type: ignore[assignment]
    edits = StandingEdit(many=True, help_text="Those that stand in this version, oldest first.")
    reused = s.ListField(child=s.ChoiceField(STAGES), help_text="Stages taken whole from an earlier version.")
    release = s.CharField(allow_blank=True, help_text="An opaque name for the models and index that answered.")
    timings_ms = s.DictField(child=s.FloatField())
    notices = s.ListField(child=s.CharField())
    plan = Subquery(many=True)
    evidence = Evidence(many=True, help_text="Best first.")
    answer = Answer()
