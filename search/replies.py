"""The base of replies that are described once: the same class builds the JSON and documents it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer

Timestamp = Annotated[datetime, PlainSerializer(datetime.isoformat)]  # UTC as +00:00, where pydantic would write Z


class Reply(BaseModel):
    """A field with a default is optional, and is left out of the JSON while it has that value."""

    model_config = ConfigDict(from_attributes=True)

    @classmethod
    def from_object(cls, instance: object, /, **fields: Any) -> Self:
        """Fields that are not given come from the instance's attributes of the same names."""
        return cls(**{name: getattr(instance, name) for name in cls.model_fields if name not in fields}, **fields)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


def one_of(choices: Iterable[str]) -> Any:
    """Documents the choices of a database column."""
    return Field(json_schema_extra={"enum": [*choices]})
