"""For one viewer of a run: who made the corrections in it, and whom the viewer's own will reach."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from search import access
from search.core import edits as v
from search.core.conversation import own_words
from search.core.record import AppliedEdit
from search.models import Document, Run
from search.models.restrictions import restricted_among
from search.pipeline.edits.apply_verified import making_edits
from search.runs.actions import Asker
from search.runs.editing import documents_in_view
from search.runs.federation import routing
from search.runs.presentation import fixes
from search.runs.presentation.fixes import Credit

_WILL_REACH = {
    "everyone": gettext_lazy("Your correction will hold for everyone who asks this."),
    "inbox": gettext_lazy("Your correction will hold for you now, and an owner will review it."),
    "self": gettext_lazy("Your correction will hold only for you."),
    "run": gettext_lazy("Your correction will hold only in this private search."),
}
_REACHED = {
    "everyone": gettext_lazy("Saved for everyone who asks this."),
    "inbox": gettext_lazy("Saved for you. An owner will review it for everyone else."),
    "self": gettext_lazy("Saved for you only."),
    "run": gettext_lazy("Saved in this private search only."),
}
# Restrictions narrow only a correction that goes on to other people.
_WILL_REACH_IF_RESTRICTED = _WILL_REACH | {
    "everyone": gettext_lazy(
        "Some documents here are restricted. Your correction will hold for those who may read the ones it draws on."
    ),
}
_REACHED_IF_RESTRICTED = _REACHED | {
    "everyone": gettext_lazy("Saved, but only for people who may read the restricted documents that it draws on."),
    "inbox": gettext_lazy(
        "Saved for you. An owner will review it for people who may read the restricted documents that it draws on."
    ),
}


@dataclass(frozen=True)
class Receipt:
    """What a correction did, and the edits that take it back."""

    text: str
    undo: list[v.Edit]
    is_latest: bool  # no edit has been made since


class Authority:
    def __init__(self, viewer: Asker, run: Run) -> None:
        self._viewer, self._run, self._record = viewer, run, run.record

    @cached_property
    def reach(self) -> access.Reach:
        return access.reach(self._viewer.user, self._run)

    @property
    def will_reach(self) -> str:
        if len(set(self._reaches.values())) > 1:
            return _("Your correction goes to its source's collection. Your role there decides whom it holds for.")
        return str((_WILL_REACH_IF_RESTRICTED if self.restricted else _WILL_REACH)[self.reach])

    def will_reach_from(self, document: Document) -> str:
        """For an answer in that document's words."""
        reach = access.reach(self._viewer.user, self._run, document.collection_id)
        if reach == "everyone" and restricted_among(document.collection_id, {document.pk}):
            return _("This document is restricted, so your correction will hold only for people who may read it.")
        return str((_WILL_REACH_IF_RESTRICTED if self._restricted_among(self._borrowed) else _WILL_REACH)[reach])

    @cached_property
    def restricted(self) -> set[int]:
        """Those that an answer which cites nothing would inherit."""
        return self._restricted_among(documents_in_view(self._run))

    @cached_property
    def verified(self) -> Credit | None:
        return fixes.verified(self._run)

    @property
    def title(self) -> str:
        """Of an answer that a person chose or wrote. Only one that holds for everyone is called verified."""
        credit = self.verified
        assert credit
        if credit.shared:
            return _("Verified answer") if credit.holds else _("Verified for a similar question")
        author = User.objects.filter(username=credit.author).first()
        is_waiting = author and access.reach(author, self._run) == "inbox"
        if self._is_viewers(credit):
            return _("Your answer, waiting for an owner") if is_waiting else _("Your answer")
        return _("A reader's answer, waiting for an owner") if is_waiting else _("One person's answer, not verified")

    @cached_property
    def in_force(self) -> list[str]:
        """A line for each earlier correction, other than the answer itself."""
        answer = self.verified and self.verified.id
        return list(dict.fromkeys(self._describe(one) for one in fixes.in_force(self._run) if one.id != answer))

    @cached_property
    def receipt(self) -> Receipt | None:
        """For the answer that the viewer has just made, or for as long as earlier corrections are set aside."""
        making = making_edits(self._record.edits)
        if self.verified and making and making[-1].run == str(self._run.pk) and self._are_viewers(making):
            return self._receipt(self._reached(making), making)
        if rejections := [applied for applied in self._record.edits if isinstance(applied.edit, v.RejectFix)]:
            return self._receipt(_("Earlier corrections are set aside for this question."), rejections)
        return None

    @property
    def owners_see_rating(self) -> bool:
        """Of a rated answer: whether the rating is the viewer's, as a member, in a search that is not private."""
        rated = routing.cited(self._run) if self._run.is_federated else [self._run.collection_id]
        return not set(rated).isdisjoint(self._reaching_others) and self._are_viewers(self._record.edits[-1:])

    @property
    def undo_caveat(self) -> str:
        """Only an owner's undo withdraws what someone else made."""
        if self.may_withdraw(self._record.corrections):
            return ""
        return _("If you undo someone else's correction, that changes only your own version.")

    def may_withdraw(self, edits: Iterable[AppliedEdit]) -> bool:
        return self._are_viewers(edits) or access.owns(self._viewer.user, self._run.collection)

    def _reached(self, making: list[AppliedEdit]) -> str:
        cited = {passage.document for applied in making for passage in applied.passages}
        if not self._restricted_among({*cited, *making[-1].inherits, *self._borrowed}):
            return str(_REACHED[self.reach])
        reached = str(_REACHED_IF_RESTRICTED[self.reach])
        if cited or self._restricted_among(self._borrowed):
            return reached
        advice = _("With no source, it draws on all that this search listed. Cite an open source to avoid that.")
        return f"{reached} {advice}"

    @property
    def _borrowed(self) -> set[int]:
        """The documents whose words a reworded follow-up may hold. All its fixes inherit them."""
        plan = self._record.unedited.plan if self._record.unedited else self._record.plan
        return set(self._record.borrowed) if plan and own_words(plan.standalone) != self._run.question else set()

    def _restricted_among(self, documents: set[int]) -> set[int]:
        return {document for pk in self._reaching_others for document in restricted_among(pk, documents)}

    @cached_property
    def _reaches(self) -> dict[int, access.Reach]:
        """In each collection that the run lists a passage of."""
        others = set(self._run.homes.values()) - {self._run.collection_id} if self._run.is_federated else set()
        reaches = {pk: access.reach(self._viewer.user, self._run, pk) for pk in others}
        return reaches | {self._run.collection_id: self.reach}

    @property
    def _reaching_others(self) -> list[int]:
        return [pk for pk, reach in self._reaches.items() if reach in ("everyone", "inbox")]

    @property
    def reaches_others(self) -> bool:
        return bool(self._reaching_others)

    def _receipt(self, text: str, edits: list[AppliedEdit]) -> Receipt:
        return Receipt(text, [v.Undo(edit=applied.id) for applied in edits], edits[-1] == self._record.edits[-1])

    def _are_viewers(self, edits: Iterable[AppliedEdit]) -> bool:
        return {applied.run for applied in edits} <= self._own_versions

    @cached_property
    def _own_versions(self) -> set[str]:
        own = access.own_runs(self._viewer.user, self._viewer.visitor).filter(family=self._run.family)
        return set(map(str, own.values_list("pk", flat=True)))

    def _is_viewers(self, credit: Credit) -> bool:
        if credit.author:
            return credit.author == self._viewer.user.get_username()
        if credit.id is None:
            return self._are_viewers(making_edits(self._record.edits))
        # A visitor's has no name, and is served only in searches of their own.
        return not (credit.shared or self._run.user_id) and str(self._run.pk) in self._own_versions

    def _describe(self, credit: Credit) -> str:
        if not credit.holds:
            line = _("%(who)s chose one of these sources for a similar question.")
        elif credit.kind == "exclusion":
            line = _("%(who)s excluded a source for this question.")
        elif credit.kind == "plan":
            line = _("%(who)s corrected what is searched for.")
        else:
            line = _("%(who)s pinned a source for this question.")
        return line % {"who": _("You") if self._is_viewers(credit) else credit.author or _("Someone")}
