"""`redact`, and the one table that says what it does to each field of a record and of the values in it."""

from collections.abc import Callable, Set
from dataclasses import dataclass, is_dataclass, replace
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from search.core import edits as v
from search.core.answer import Fallback, Prompted, RowCount, Sentence
from search.core.evidence import Citation, Conflict, Evidence, FeedbackBoosts, Hit, Search, Side
from search.core.fixes import AppliedFix
from search.core.layout import Part
from search.core.passage import Passage
from search.core.plan import Finding, Plan, Subquery
from search.core.question import Filters, Style
from search.core.record import AppliedEdit, Record, Unedited
from search.messages import Message

BLANK = "…"


@dataclass(frozen=True)
class Policy:
    """Whose words are to go."""

    question: str  # the run's, which a plan goes back to
    documents: Set[int] = frozenset()
    restricted: bool = False  # with those documents goes what a person or a model wrote after reading one
    source_names: Set[str] = frozenset()  # in filters
    user_versions: Set[str] | None = None  # if a person is erased from the run: the versions that they made
    user_style: bool = False  # the run started with that person's style
    context: bool = False  # the earlier questions that a follow-up was searched with
    collections: Set[int] = frozenset()  # whose fixes go from a federated run, as some of them name no document
    notice: Message | None = None  # added if the answer loses a sentence


def redact(record: Record, policy: Policy) -> Record:
    """A copy without the words that the policy names, or the record itself if it has none of them."""
    scope = _Scope(record, policy)
    if not (scope.documents or scope.fixes or policy.source_names or scope.user or scope.context):
        return record
    redacted: Record = _redact_value(record, scope)
    if policy.notice and redacted.sentences != record.sentences:
        return redacted.with_notice(policy.notice)
    return redacted


def blank_names(names: tuple[str, ...], secret: Set[str]) -> tuple[str, ...]:
    """A blank takes a name's place, so that a filter is never wider for it."""
    return tuple(BLANK if name in secret else name for name in names)


class _Scope:
    """How far the words that a policy names may have spread in one record."""

    def __init__(self, record: Record, policy: Policy) -> None:
        self.record, self.policy = record, policy
        self.user = policy.user_versions is not None
        self.documents = record.documents & policy.documents
        self.fixes = any(fix.collection in policy.collections for fix in record.recalled.fixes)
        self.restricted = policy.restricted and (bool(self.documents) or self.fixes)
        plans = (record.plan, record.unedited and record.unedited.plan)
        self.context = policy.context and any(plan and (plan.context or plan.more) for plan in plans)
        self._borrowed = not self.documents.isdisjoint(record.borrowed)
        self._steps = record.plan.subqueries if record.plan else ()

    @cached_property
    def passages(self) -> set[int]:
        return {item.passage.id for item in self.record.evidence or () if item.passage.document in self.documents}

    @cached_property
    def plan(self) -> bool:
        """Into the wording of its steps."""
        edited = bool(self.record.plan and self.record.plan.edited) or bool(self.record.edits_of("plan"))
        grown = any(step.kind not in ("", "side") for step in self._steps)
        plans = (self.record.plan, self.record.unedited and self.record.unedited.plan)
        inherited = any(plan and plan.fix and self.drops(plan.fix) for plan in plans) and self.restricted
        return self.user or self.context or self._borrowed or inherited or (self.restricted and (edited or grown))

    @cached_property
    def findings(self) -> bool:
        """Into a step's answer. Later steps were searched for, and answered, in its words."""
        return any(step.found and step.found.document in self.documents for step in self._steps)

    @cached_property
    def searches(self) -> bool:
        return self.plan or self.findings

    @cached_property
    def prompt(self) -> bool:
        """Into what the answerer was given."""
        kept = any(item.passage.id in self.passages for item in self.record.kept)
        return self.user or self._borrowed or self.findings or kept or self._served_fix_goes

    @cached_property
    def model_text(self) -> bool:
        """Into any sentence by a model, whatever it cites."""
        return self.user or (self.prompt and (self.restricted or bool(self.record.rows)))  # a total rests on all rows

    @cached_property
    def edits(self) -> set[str]:
        """The ids of those that go."""
        # A passage that an edit has excluded was read for the versions before it.
        once_read = self.prompt or any(self._quotes_document(applied) for applied in self.record.edits)
        return {
            applied.id
            for applied in self.record.edits
            if self._quotes_document(applied)
            or applied.run in (self.policy.user_versions or ())
            or (applied.subquery and self.plan)
            or (applied.sentence and self.restricted and once_read)
            or (applied.sentence and not applied.sentence.citations and self._borrowed)
            or (
                isinstance(applied.edit, v.WriteAnswer)
                and (self._borrowed or (self.restricted and not applied.sources))
            )
            or (applied.sentence and self._served_fix_goes)
        }

    @property
    def _served_fix_goes(self) -> bool:
        return any(map(self.drops, self.record.recalled.fixes))

    @cached_property
    def verified(self) -> bool:
        """Into the verified answer."""
        fix = self.record.verified
        return bool(fix and (fix.edit in self.edits or self.drops(fix) or not self.passages.isdisjoint(fix.passages)))

    def _quotes_document(self, applied: AppliedEdit) -> bool:
        return any(passage.document in self.documents for passage in applied.passages)

    def drops(self, item: object) -> bool:
        """Whether an item of a list is left out whole."""
        match item:
            case AppliedEdit():
                return item.id in self.edits
            case AppliedFix():
                return item.collection in self.policy.collections or not self.documents.isdisjoint(item.documents)
            case Sentence() if self.verified:
                return True
            case Sentence(whole_answer=True, edit=""):  # one that was served, and may have been rewritten since
                return self._served_fix_goes
            case Sentence(origin="user"):
                return item.edit in self.edits
            case Sentence(origin="model") if self.model_text:
                return True
            case Sentence(citations=()):  # it may have come from anything that the answerer was given
                return self.prompt
            case Sentence():
                return any(citation.passage in self.passages for citation in item.citations)
            case Conflict():
                return not item.passages.isdisjoint(self.passages)
            case Hit():
                return self.restricted and item.passage in self.passages
        return False


Rule = Callable[[Any, Any, _Scope], Any]  # from a field's value, and the object that has the field, to its new value


def _redact_value(value: Any, scope: _Scope) -> Any:
    """A type or a field that is not in `RULES` raises KeyError, so that it cannot leak."""
    if isinstance(value, BaseModel) or is_dataclass(value):
        rules = RULES[type(value)]
        redacted = {name: rules[name](old, value, scope) for name, old in vars(value).items()}
        changes = {name: new for name, new in redacted.items() if new != getattr(value, name)}
        return value.model_copy(update=changes) if isinstance(value, BaseModel) else replace(value, **changes)  # type: ignore[type-var]
    if type(value) is tuple:
        return tuple(_redact_value(item, scope) for item in value if not scope.drops(item))
    return value


def _keep(value: Any, _owner: Any, _scope: _Scope) -> Any:
    return value


def _descend(value: Any, _owner: Any, scope: _Scope) -> Any:
    return _redact_value(value, scope)


def _set(new: Any, when: Callable[[Any, _Scope], bool]) -> Rule:
    return lambda value, owner, scope: new if when(owner, scope) else _redact_value(value, scope)


def _other_documents(ids: tuple[int, ...], _owner: Any, scope: _Scope) -> tuple[int, ...]:
    return tuple(pk for pk in ids if pk not in scope.documents)


def _blank_sources(names: tuple[str, ...], _owner: Any, scope: _Scope) -> tuple[str, ...]:
    return blank_names(names, scope.policy.source_names)


def _blank_values(values: dict[str, str | int], _owner: Any, scope: _Scope) -> dict[str, str | int]:
    """A notice may repeat a search's words, or a server's report on the prompt."""
    if not (scope.searches or scope.prompt):
        return values
    return {name: BLANK if isinstance(value, str) else value for name, value in values.items()}


def _blank_edited_sentence(sentence: Sentence | None, _owner: Any, scope: _Scope) -> Sentence | None:
    """Someone else's correction outlives the model's sentence. Edits are told apart by that sentence's text."""
    if sentence and sentence.origin == "model" and scope.model_text:
        return replace(sentence, text=f"{BLANK} ({sentence.id})")
    return sentence


def _is_hidden(passage: Passage, scope: _Scope) -> bool:
    return passage.document in scope.documents


def _is_secret(item: Evidence, scope: _Scope) -> bool:
    """Its scores would tell which of the question's words it has."""
    return scope.restricted and _is_hidden(item.passage, scope)


def _classify(wordless: str = "", with_owner: str = "", nested: str = "", **rules: Rule) -> dict[str, Rule]:
    """The rule for each field of one type. To name a field twice raises TypeError.

    `wordless` are numbers, ids and fixed words. `with_owner` may hold anyone's words, and go when the object that has
    them goes, as `_Scope.drops` or another rule decides. `nested` hold objects that have rules of their own.
    """
    return dict(
        **dict.fromkeys(wordless.split(), _keep),
        **dict.fromkeys(with_owner.split(), _keep),
        **dict.fromkeys(nested.split(), _descend),
        **rules,
    )


RULES: dict[type, dict[str, Rule]] = {
    Record: _classify(
        wordless="abstained confidence timings_ms reused strength knowledge from_memory",
        nested="plan evidence sentences notices recalled edits unedited conflicts",
        borrowed=_other_documents,
        searches=_set((), lambda _, scope: scope.searches),
        prompt=_set(None, lambda _, scope: scope.prompt or scope.searches or bool(scope.edits)),
        draft=_set("", lambda _, scope: scope.prompt),
        rows=_set(None, lambda _, scope: scope.prompt),
        trace=_set(None, lambda _, scope: scope.prompt or scope.searches),  # whole, whatever its shape
        model=_set("", lambda _, scope: scope.model_text),
        verified=_set(None, lambda _, scope: scope.verified),
        written=_set(None, lambda _, scope: scope.model_text),
    ),
    Message: _classify(wordless="template", values=_blank_values),
    Fallback: _classify(wordless="template", nested="cause", values=_blank_values),
    # The plan
    Plan: _classify(
        wordless="summary more",
        standalone=lambda text, _, scope: scope.policy.question if scope.plan else text,
        subqueries=lambda steps, _, scope: (
            (Subquery("q1", scope.policy.question),) if scope.plan else _redact_value(steps, scope)
        ),
        edited=_set(False, lambda _, scope: scope.plan),
        fix=_set(None, lambda _, scope: scope.plan),
    ),
    AppliedFix: _classify(
        wordless="kind id edit author date shared holds possible passages collection",
        with_owner="quotes question text",
        documents=_other_documents,
    ),
    Subquery: _classify(
        wordless="id kind", with_owner="text answer", found=_set(None, lambda _, scope: scope.findings)
    ),
    Finding: _classify(wordless="check passage document", with_owner="text query quote guess"),
    Unedited: _classify(
        wordless="filters_carry", nested="plan filters", style=_set(Style(), lambda _, scope: scope.policy.user_style)
    ),
    Filters: _classify(wordless="after before", sources=_blank_sources, exclude_sources=_blank_sources),
    Style: _classify(wordless="length format", with_owner="language instruction"),
    # The evidence
    Search: _classify(wordless="below", with_owner="query", nested="filters hits"),
    Hit: _classify(wordless="passage score features contributions"),
    FeedbackBoosts: _classify(wordless="boosts wanted unwanted shared carried", nested="fixes"),
    Evidence: _classify(
        wordless="kept subqueries grade pinned raised",
        nested="passage",
        deleted=_set(True, lambda item, scope: _is_hidden(item.passage, scope)),
        score=_set(0, _is_secret),
        features=_set({}, _is_secret),
        contributions=_set({}, _is_secret),
    ),
    Passage: _classify(
        wordless="id document",
        source=_set("", _is_hidden),
        title=_set("", _is_hidden),
        heading=_set("", _is_hidden),
        text=_set("", _is_hidden),
        url=_set("", _is_hidden),
        context=_set("", _is_hidden),
        start=_set(0, _is_hidden),
        page=_set(None, _is_hidden),
        date=_set(None, _is_hidden),
        parts=_set((), _is_hidden),
    ),
    Part: _classify(wordless="kind start end level page"),
    Conflict: _classify(wordless="kind", nested="sides"),
    Side: _classify(with_owner="value", nested="citations"),
    # The answer
    Sentence: _classify(
        wordless="origin gap id edit unsupported kind excerpt key whole_answer cut_before cut_after",
        with_owner="text",
        nested="citations",
    ),
    RowCount: _classify(wordless="matching shown skipped"),
    Citation: _classify(wordless="passage", with_owner="quote"),
    Prompted: _classify(with_owner="system user"),
    # The edits
    AppliedEdit: _classify(
        wordless="id run position actor shared",
        nested="edit subquery passage sources",
        sentence=_blank_edited_sentence,
        inherits=_other_documents,
    ),
    v.AddSubquery: _classify(wordless="op", with_owner="text"),
    v.RewriteSubquery: _classify(wordless="op subquery", with_owner="text"),
    v.RemoveSubquery: _classify(wordless="op subquery"),
    v.MoveSubquery: _classify(wordless="op subquery position"),
    v.AnswerSubquery: _classify(wordless="op subquery", with_owner="text"),
    v.Label: _classify(wordless="op passage grade"),
    v.Pin: _classify(wordless="op passage"),
    v.Verify: _classify(wordless="op passage", with_owner="quote"),
    v.RejectFix: _classify(wordless="op"),
    v.WriteAnswer: _classify(wordless="op passages", with_owner="text question"),
    v.Exclude: _classify(wordless="op passage"),
    v.MovePassage: _classify(wordless="op passage position"),
    v.Cut: _classify(wordless="op position"),
    v.Filter: _classify(wordless="op after before", sources=_blank_sources, exclude_sources=_blank_sources),
    v.RewriteSentence: _classify(wordless="op sentence", with_owner="text"),
    v.FlagSentence: _classify(wordless="op sentence", with_owner="reason"),
    v.Restyle: _classify(wordless="op length format", with_owner="language instruction"),
    v.Rate: _classify(wordless="op value"),
}
