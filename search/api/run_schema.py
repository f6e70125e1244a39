"""The shape of `search.runs.serialization.as_json`, for the OpenAPI page."""

from typing import Any, get_args

from rest_framework import serializers as s

from search.core.edits import STAGES
from search.core.plan import Check
from search.models import Run


class Finding(s.Serializer[Any]):
    text = s.CharField()
    check = s.ChoiceField(get_args(Check))
    guess = s.CharField(allow_blank=True, help_text="What the language model had said, if a source corrected it.")
    passage = s.IntegerField(allow_null=True)
    quote = s.CharField(allow_blank=True)


class Subquery(s.Serializer[Any]):
    id = s.CharField()
    text = s.CharField()
    answer = s.CharField(required=False, help_text="Only if the user gave one.")
    kind = s.CharField(required=False, help_text="Why the search added it: side, bridge, node, rewrite or lookup.")
    query = s.CharField(required=False, help_text="The text with each `#n` filled in, if it has any.")
    found = Finding(required=False, help_text="The answer that it got.")


class StandingEdit(s.Serializer[Any]):
    """With the edit's own fields besides."""

    id = s.CharField(help_text="What `undo` takes.")
    run = s.UUIDField(help_text="The version that it made.")
    stage = s.ChoiceField(STAGES)
    actor = s.CharField(help_text="`person`, `template`, or `agent` if the asker's agent made it by itself.")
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
    unsupported = s.BooleanField(required=False, help_text="Only if no passage was found to bear it out.")
    citations = Citation(many=True)


class Side(s.Serializer[Any]):
    value = s.CharField()
    citations = Citation(many=True)
    edits = s.ListField(child=s.DictField(), help_text="Post these to choose it.")


class Conflict(s.Serializer[Any]):
    kind = s.CharField(help_text="number, date or name.")
    sides = Side(many=True)


class Weight(s.Serializer[Any]):
    passage = s.IntegerField()
    weight = s.FloatField()


class WrittenToken(s.Serializer[Any]):
    text = s.CharField()
    origin = s.CharField(help_text="passages, model, or both if it would have been written either way.")


class Trace(s.Serializer[Any]):
    model = s.CharField()
    reader = s.CharField()
    text = s.CharField(allow_blank=True, help_text="What the local generator wrote.")
    used = s.BooleanField(help_text="False if no passage bears it out, or if it was flagged.")
    adapted = s.BooleanField(help_text="It wrote with a release's adapter.")
    weights = Weight(many=True, help_text="Each passage's share in it.")
    tokens = WrittenToken(many=True, help_text="Only from the reader `tok_rag`.")


class Answer(s.Serializer[Any]):
    text = s.CharField(allow_blank=True)
    abstained = s.BooleanField(help_text="The answer is not in these documents.")
    sentences = Sentence(many=True)
    missing = s.ListField(child=s.CharField(), help_text="If it abstained, words that the nearest passages lack.")
    knowledge = s.CharField(allow_blank=True, help_text="If it was checked: known, some_phrasings or needed_documents.")
    from_memory = s.BooleanField(help_text="It is the language model's own, and no document's.")
    trace = Trace(allow_null=True, help_text="If the local generator was asked.")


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
    strength = s.CharField(allow_blank=True, help_text="Of the first search's evidence: strong or weak.")
    conflicts = Conflict(many=True)
    answer = Answer()
