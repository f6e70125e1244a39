"""The edits that exist, and the check of their form. They are stored in runs, so a limit here may only grow."""

import datetime
from typing import Annotated, Any, ClassVar, Literal, get_args

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter

from search import limits
from search.messages import Problem
from search.messages import gettext_noop as _
from search.text.dates import parse_date
from search.text.strings import clean

Stage = Literal["plan", "evidence", "answer"]
Length = Literal["short", "medium", "long"]
Format = Literal["prose", "bullets", "table"]

STAGES: tuple[Stage, ...] = get_args(Stage)


class Refused(Exception):
    """An edit that cannot be applied. `at` is its place in the list, and `field` the one at fault."""

    def __init__(self, field: str, problem: Problem, at: int | None = None) -> None:
        super().__init__(f"{field}: {problem}")
        self.field, self.problem, self.at = field, problem, at

    @property
    def path(self) -> str:
        return self.field if self.at is None else f"edits.{self.at}.{self.field}".rstrip(".")


def _check(test: Any, template: str, **values: int) -> AfterValidator:
    def check(value: Any) -> Any:
        if not test(value):
            raise ValueError(Problem(template, **values))
        return value

    return AfterValidator(check)


def _at_most(chars: int) -> AfterValidator:
    return _check(lambda text: len(text) <= chars, _("Use at most %(limit)s characters."), limit=chars)


def _date(value: Any) -> datetime.date | None:
    if value in (None, "") or isinstance(value, datetime.date):
        return value or None
    try:
        return parse_date(str(value))
    except Problem as problem:
        raise ValueError(problem) from None


_ONE_LINE = BeforeValidator(lambda value: " ".join(clean(value).split()) if isinstance(value, str) else value)
Line = Annotated[str, _ONE_LINE, _at_most(limits.QUESTION_CHARS), _check(bool, _("Type some text."))]
Note = Annotated[str, _ONE_LINE, _at_most(limits.NOTE_CHARS)]
_LINES = BeforeValidator(lambda value: clean(value).strip() if isinstance(value, str) else value)
Markdown = Annotated[str, _LINES, _at_most(limits.ANSWER_CHARS), _check(bool, _("Type some text."))]
Id = Annotated[str, Field(max_length=32), _ONE_LINE]
_NO_BOOLEAN = BeforeValidator(lambda value: str(value) if isinstance(value, bool) else value)
Whole = Annotated[int, _NO_BOOLEAN]
Number = Annotated[int, Field(ge=0, le=2**63 - 1), _NO_BOOLEAN]
Source = Annotated[str, BeforeValidator(lambda value: clean(value) if isinstance(value, str) else value)]
Sources = Annotated[
    tuple[Annotated[Source, _at_most(limits.SOURCE_CHARS)], ...], Field(max_length=limits.SOURCES_PER_FILTER)
]
Date = Annotated[datetime.date | None, BeforeValidator(_date)]


class _Edit(pydantic.BaseModel, frozen=True, extra="forbid"):
    stage: ClassVar[Stage]

    @property
    def given(self) -> dict[str, Any]:
        """The fields that were given, without `op`. Those left out of a filter or a style stay as they were."""
        return {name: value for name, value in self if name in self.model_fields_set and name != "op"}

    @pydantic.model_serializer(mode="wrap")
    def _as_given(self, dump: Any) -> Any:
        return {name: value for name, value in dump(self).items() if name == "op" or name in self.model_fields_set}


class PlanEdit(_Edit, frozen=True):
    stage = "plan"


class AddSubquery(PlanEdit, frozen=True):
    op: Literal["add_subquery"] = "add_subquery"
    text: Line


class SubqueryEdit(PlanEdit, frozen=True):
    subquery: Id


class RewriteSubquery(SubqueryEdit, frozen=True):
    op: Literal["rewrite_subquery"] = "rewrite_subquery"
    text: Line


class RemoveSubquery(SubqueryEdit, frozen=True):
    op: Literal["remove_subquery"] = "remove_subquery"


class MoveSubquery(SubqueryEdit, frozen=True):
    op: Literal["move_subquery"] = "move_subquery"
    position: Number


class AnswerSubquery(SubqueryEdit, frozen=True):
    op: Literal["answer_subquery"] = "answer_subquery"
    text: Line


class EvidenceEdit(_Edit, frozen=True):
    stage = "evidence"


class PassageEdit(EvidenceEdit, frozen=True):
    passage: Number


class Label(PassageEdit, frozen=True):
    op: Literal["label"] = "label"
    grade: Annotated[
        Whole, _check(lambda grade: grade in (0, 1, 2), _("Give 0 (irrelevant), 1 (partly) or 2 (relevant)."))
    ]


class Pin(PassageEdit, frozen=True):
    op: Literal["pin"] = "pin"


class Verify(PassageEdit, frozen=True):
    """This is the answer. Several in one list make one answer."""

    op: Literal["verify"] = "verify"
    quote: Annotated[str, _ONE_LINE, _at_most(limits.ANSWER_CHARS)] = ""


class Exclude(PassageEdit, frozen=True):
    op: Literal["exclude"] = "exclude"


class MovePassage(PassageEdit, frozen=True):
    op: Literal["move_passage"] = "move_passage"
    position: Number


class Cut(EvidenceEdit, frozen=True):
    op: Literal["cut"] = "cut"
    position: Number


class Filter(EvidenceEdit, frozen=True):
    op: Literal["filter"] = "filter"
    sources: Sources = ()
    exclude_sources: Sources = ()
    after: Date = None
    before: Date = None


class RejectFix(EvidenceEdit, frozen=True):
    """Not what I asked: the earlier corrections in force were made for another question."""

    op: Literal["reject_fix"] = "reject_fix"


class AnswerEdit(_Edit, frozen=True):
    stage = "answer"


class SentenceEdit(AnswerEdit, frozen=True):
    sentence: Id


class RewriteSentence(SentenceEdit, frozen=True):
    op: Literal["rewrite_sentence"] = "rewrite_sentence"
    text: Line


class FlagSentence(SentenceEdit, frozen=True):
    op: Literal["flag_sentence"] = "flag_sentence"
    reason: Note = ""


class WriteAnswer(AnswerEdit, frozen=True):
    """The whole answer, in Markdown. It cites `passages`, and is shown with `question` or else the run's."""

    op: Literal["write_answer"] = "write_answer"
    text: Markdown
    passages: Annotated[tuple[Number, ...], Field(max_length=limits.SOURCES_PER_ANSWER)] = ()
    question: Annotated[str, _ONE_LINE, _at_most(limits.QUESTION_CHARS)] = ""


class Restyle(AnswerEdit, frozen=True):
    op: Literal["style"] = "style"
    length: Length = "medium"
    format: Format = "prose"
    language: Annotated[str, _ONE_LINE, _at_most(limits.LANGUAGE_CHARS)] = ""
    instruction: Note = ""


class Rate(AnswerEdit, frozen=True):
    op: Literal["rate"] = "rate"
    value: Annotated[Whole, _check(lambda value: value in (1, -1), _("Give 1 or -1."))]


class Undo(_Edit, frozen=True):
    """Takes back an earlier edit of the run. Its stage is that edit's."""

    op: Literal["undo"] = "undo"
    edit: Id


_Correction = (
    AddSubquery
    | RewriteSubquery
    | RemoveSubquery
    | MoveSubquery
    | AnswerSubquery
    | Label
    | Pin
    | Verify
    | Exclude
    | MovePassage
    | Cut
    | Filter
    | RejectFix
    | RewriteSentence
    | FlagSentence
    | WriteAnswer
    | Restyle
    | Rate
)
Correction = Annotated[_Correction, Field(discriminator="op")]
Edit = Annotated[_Correction | Undo, Field(discriminator="op")]

KINDS: dict[str, type[_Edit]] = {kind.model_fields["op"].default: kind for kind in (*get_args(_Correction), Undo)}
_EDIT: TypeAdapter[Edit] = TypeAdapter(Edit)


def parse(edits: Any) -> list[Edit]:
    """From JSON. Raises Refused."""
    if not isinstance(edits, list) or not 0 < len(edits) <= limits.EDITS_PER_REQUEST:
        raise Refused("edits", Problem(_("Give a list of 1 to %(limit)s edits."), limit=limits.EDITS_PER_REQUEST))
    parsed = []
    for at, given in enumerate(edits):
        if not (isinstance(given, dict) and isinstance(given.get("op"), str) and given["op"] in KINDS):
            raise Refused("op", Problem(_("Give an object whose op is one of: %(ops)s."), ops=", ".join(KINDS)), at)
        if unknown := given.keys() - KINDS[given["op"]].model_fields.keys():
            raise Refused(ascii(min(unknown))[1:-1][:64], Problem(_("There is no such field.")), at)
        try:
            parsed.append(_EDIT.validate_python(given))
        except pydantic.ValidationError as invalid:
            error = invalid.errors()[0]
            own = error.get("ctx", {}).get("error")
            problem = own.args[0] if isinstance(own, ValueError) else Problem("%(why)s.", why=error["msg"])
            raise Refused(str(error["loc"][1]), problem, at) from None
    return parsed
