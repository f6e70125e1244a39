"""The shape of `search.runs.export.as_json`, for the OpenAPI page."""

from typing import Any

from rest_framework import serializers as s

from search.models import Run


class Subquery(s.Serializer[Any]):
    id = s.CharField()
    text = s.CharField()


class Evidence(s.Serializer[Any]):
    passage = s.IntegerField()
    document = s.IntegerField()
    source = s.CharField()  # type: ignore[assignment]
    title = s.CharField(allow_blank=True)
    heading = s.CharField(allow_blank=True)
    page = s.IntegerField(allow_null=True)
    date = s.DateField(allow_null=True)
    url = s.CharField(allow_blank=True)
    text = s.CharField()
    score = s.FloatField(help_text="Comparable within one run only.")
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
    release = s.CharField(allow_blank=True, help_text="An opaque name for the models and index that answered.")
    timings_ms = s.DictField(child=s.FloatField())
    notices = s.ListField(child=s.CharField())
    plan = Subquery(many=True)
    evidence = Evidence(many=True, help_text="Best first.")
    answer = Answer()
