"""Edit validation: check edits against the run that they correct, and resolve each to the thing that it names."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace

from search import limits
from search.core import anchors
from search.core import edits as v
from search.core.passage import Passage
from search.core.plan import Subquery
from search.core.question import Filters, Style
from search.core.record import AppliedEdit, Record, Unedited
from search.messages import Problem
from search.messages import gettext_noop as _
from search.pipeline.edits.apply_plan import apply_edits


def filters_after(unedited: Unedited, edits: Sequence[AppliedEdit]) -> Filters:
    given = (applied.edit.given for applied in edits if isinstance(applied.edit, v.Filter))
    return replace(unedited.filters, **{name: value for fields in given for name, value in fields.items()})


def style_after(unedited: Unedited, edits: Sequence[AppliedEdit]) -> Style:
    given = (applied.edit.given for applied in edits if isinstance(applied.edit, v.Restyle))
    return replace(unedited.style, **{name: value for fields in given for name, value in fields.items()})


class EditValidator:
    """Ids are those of the run. Only a subquery that the same list adds can be named besides."""

    def __init__(
        self, record: Record, unedited: Unedited, question: str, elsewhere: Callable[[int], Passage | None]
    ) -> None:
        self._record, self._unedited, self._question, self._elsewhere = record, unedited, question, elsewhere
        self._listed = record.evidence or ()
        self._standing = list(record.edits)

    def admit(self, edits: Sequence[v.Edit], run: str, actor: str = "person") -> tuple[AppliedEdit, ...]:
        """The edits that stand in the child run. Raises Refused."""
        for at, edit in enumerate(edits):
            try:
                if isinstance(edit, v.Undo):
                    self._undo(edit)
                else:
                    self._standing.append(self._resolve(AppliedEdit(secrets.token_hex(4), edit, run, actor=actor)))
                self._check_whole()
            except v.Refused as refused:
                refused.at = at
                raise
        return tuple(self._standing)

    def _undo(self, undo: v.Undo) -> None:
        undone = next((applied for applied in self._standing if applied.id == undo.edit), None)
        if undone is None:
            raise v.Refused("edit", Problem(_("This run has no such edit. It may have been undone already.")))
        self._standing.remove(undone)
        if isinstance(undone.edit, v.AddSubquery) and undone.subquery:
            gone = undone.subquery.id
            self._standing = [
                applied for applied in self._standing if not (applied.subquery and applied.subquery.id == gone)
            ]

    def _resolve(self, applied: AppliedEdit) -> AppliedEdit:
        match edit := applied.edit:
            case v.PlanEdit():
                return self._with_subquery(applied)
            case v.PassageEdit():
                return self._with_passage(applied, edit)
            case v.SentenceEdit():
                return self._with_sentence(applied, edit)
            case v.WriteAnswer():
                cited = dict.fromkeys(edit.passages)
                return replace(applied, sources=tuple(self._passage(pk, "passages") for pk in cited))
            case v.RejectFix() if not self._record.fixes:
                raise v.Refused("op", Problem(_("No earlier correction is in force in this answer.")))
            case v.Cut():
                _within(edit.position, len(self._listed))
                return replace(applied, position=sum(item.kept for item in self._listed))
            case v.Filter() | v.Restyle() if not edit.given:
                fields = [name for name in type(edit).model_fields if name != "op"]
                raise v.Refused(fields[0], Problem(_("Give at least one of: %(fields)s."), fields=", ".join(fields)))
        return applied

    def _with_subquery(self, applied: AppliedEdit) -> AppliedEdit:
        edit, steps = applied.edit, apply_edits(self._unedited.plan, self._standing, self._question).subqueries
        if isinstance(edit, v.AddSubquery):
            if len(steps) >= limits.SUBQUERIES:
                raise v.Refused("text", Problem(_("A plan has at most %(limit)s searches."), limit=limits.SUBQUERIES))
            if any(step.text == edit.text for step in steps):
                raise v.Refused("text", Problem(_("The plan has that search already.")))
            used = [*self._unedited.plan.subqueries, *(other.subquery for other in self._standing if other.subquery)]
            return replace(applied, subquery=Subquery(f"q{max(step.number for step in used) + 1}", edit.text))
        assert isinstance(edit, v.SubqueryEdit)
        at = next((at for at, step in enumerate(steps) if step.id == edit.subquery), None)
        if at is None:
            raise v.Refused("subquery", Problem(_("This run has no such subquery.")))
        if isinstance(edit, v.RemoveSubquery) and len(steps) == 1:
            raise v.Refused("subquery", Problem(_("A plan needs one search. Rewrite this one, or add another first.")))
        if isinstance(edit, v.MoveSubquery):
            _within(edit.position, len(steps) - 1)
        return replace(applied, subquery=steps[at], position=at)

    def _with_passage(self, applied: AppliedEdit, edit: v.PassageEdit) -> AppliedEdit:
        at = next((at for at, item in enumerate(self._listed) if item.passage.id == edit.passage), None)
        passage = self._passage(edit.passage, "passage")
        quote = edit.quote if isinstance(edit, v.Verify) else ""
        if quote and not (any(map(str.isalnum, quote)) and anchors.locate(quote, passage.text)):
            raise v.Refused("quote", Problem(_("The passage does not have those words.")))
        if isinstance(edit, v.MovePassage):
            _within(edit.position, len(self._listed) - (at is not None))
        return replace(applied, passage=passage, position=at)

    def _passage(self, pk: int, field: str) -> Passage:
        """Any passage of the collection can be named: that is how a missing one is brought in."""
        if listed := next((item for item in self._listed if item.passage.id == pk), None):
            passage = None if listed.deleted else listed.passage
        else:
            edited = (other.passage for other in self._standing if other.passage and other.passage.id == pk)
            passage = next(edited, None) or self._elsewhere(pk)
        if passage is None:
            raise v.Refused(field, Problem(_("This collection has no such passage. It may have been deleted.")))
        return passage

    def _with_sentence(self, applied: AppliedEdit, edit: v.SentenceEdit) -> AppliedEdit:
        at = next((at for at, sentence in enumerate(self._record.sentences) if sentence.id == edit.sentence), None)
        if at is None:
            raise v.Refused("sentence", Problem(_("This run has no such sentence.")))
        sentence = self._record.sentences[at]
        if isinstance(edit, v.RewriteSentence) and edit.text == " ".join(sentence.text.split()):
            raise v.Refused("text", Problem(_("The sentence says that already.")))
        if earlier := next(
            (other for other in self._record.edits if other.id == sentence.edit and other.sentence), None
        ):
            return replace(applied, sentence=earlier.sentence, sources=earlier.sources, position=at)
        # A model's sentence that cites nothing may have come from any passage that the model was given.
        cited = {citation.passage for citation in sentence.citations}
        drawn_on = (item for item in self._listed if (item.passage.id in cited if cited else item.kept))
        return replace(applied, sentence=sentence, sources=tuple(item.passage for item in drawn_on), position=at)

    def _check_whole(self) -> None:
        if len(self._standing) > limits.EDITS_PER_RUN:
            raise v.Refused(
                "op", Problem(_("A run holds at most %(limit)s edits. Ask again."), limit=limits.EDITS_PER_RUN)
            )
        filters = filters_after(self._unedited, self._standing)
        if filters.after and filters.before and filters.after > filters.before:
            raise v.Refused("after", Problem(_("The first date is later than the last. Swap them.")))


def _within(position: int, last: int) -> None:
    if position > last:
        raise v.Refused("position", Problem(_("Give a position from 0 to %(last)s."), last=last))
