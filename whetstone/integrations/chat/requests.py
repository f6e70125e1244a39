"""A request for a chat completion. Fields that only steer a language model, such as `temperature`, are ignored."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from search.api.runs import NewRun
from search.parsers import clean

MOST_MESSAGES = 2_000
_TEXT_PARTS = ("text", "input_text", "output_text")


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "object"}}]})
class Content(s.Field[Any, Any, Any, Any]):
    """Its text. Images, sound and files are left out."""

    def to_internal_value(self, data: Any) -> str:
        parts = data if isinstance(data, list) else [data]
        texts = [part.get("text") if isinstance(part, dict) else part for part in parts if _is_text(part)]
        if not all(isinstance(text, str) for text in texts):
            raise s.ValidationError("Give a string, or a list of parts.")
        return "\n".join(map(str, texts))


def _is_text(part: Any) -> bool:
    return not isinstance(part, dict) or part.get("type", "text") in _TEXT_PARTS


class ChatMessage(s.Serializer[Any]):
    role = s.ChoiceField(["system", "developer", "user", "assistant", "tool", "function"])
    content = Content(default=None, allow_null=True)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        return given | {"content": clean((given["content"] or "")[:100_000]).strip()}


class RunOptions(NewRun):
    collection = collections = question = session = None  # type: ignore[assignment]


class StreamOptions(s.Serializer[Any]):
    include_usage = s.BooleanField(default=False, allow_null=True)


class NewCompletion(s.Serializer[Any]):
    model = s.CharField(max_length=2_000, help_text="A collection's slug, several with commas between, or `@all`.")
    messages = s.ListField(child=ChatMessage(), min_length=1, max_length=MOST_MESSAGES)
    stream = s.BooleanField(default=False, allow_null=True)
    stream_options = StreamOptions(default=None, allow_null=True)
    n = s.IntegerField(min_value=1, max_value=1, default=1, allow_null=True)
    response_format = s.DictField(default=None, allow_null=True, help_text="Only `text`.")
    tool_choice = s.JSONField(default=None, allow_null=True, help_text="Only `none` or `auto`: no tool is called.")
    reasoning_effort = s.CharField(default=None, allow_null=True, allow_blank=True, help_text="Sets the depth.")
    verbosity = s.CharField(default=None, allow_null=True, allow_blank=True, help_text="Sets the answer's length.")
    whetstone = RunOptions(default=None, allow_null=True, help_text="Options of the run, as in `POST runs/`.")

    def to_internal_value(self, data: Any) -> Any:
        messages = data.get("messages") if isinstance(data, dict) else None
        if isinstance(messages, list) and len(messages) > MOST_MESSAGES:  # before each of them is read
            raise s.ValidationError({"messages": [f"Send at most {MOST_MESSAGES:,} messages."]})
        return super().to_internal_value(data)
