"""The form that adds, edits and reviews a verified answer."""

import hashlib
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from feedback.fixes import curating, listing
from feedback.fixes.sources import Cited
from feedback.fixes.wordings import vetoes
from feedback.models import Fix
from feedback.pages.presenters import verified
from search.core.passage import Passage
from search.models import Collection
from search.pages.forms.editing import EditForm
from search.pages.forms.restrictions import LinesField


class _Text(forms.CharField):
    def to_python(self, value: Any) -> str:
        """A browser rewrites line breaks, which is no change."""
        return (super().to_python(value) or "").replace("\r\n", "\n")


class _Passages(forms.MultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        return True  # the form looks them up


class AnswerForm(EditForm):
    wordings = LinesField(_("Question"), _("One wording on each line. The first is shown with the answer."))
    text = _Text(
        label=_("Answer"),
        help_text=_("In Markdown. Leave it empty to quote the sources, and the answer follows their edits."),
        required=False,
        widget=forms.Textarea({"rows": 6}),
    )
    sources = _Passages(required=False)
    inherit = forms.BooleanField(
        label=_("Keep the inherited restrictions"),
        help_text=_("Turn this off only if the answer gives nothing away from those documents."),
        required=False,
    )

    def __init__(self, data: QueryDict | None, collection: Collection, fix: Fix | None = None) -> None:
        self.collection, self.fix = collection, fix
        self.stored = curating.sources_now(fix) if fix else []
        self.listed = [now for _was, now in self.stored if now]
        self.reach = verified.reach(collection, fix, self.stored) if fix else None
        initial: dict[str, Any] = {"sources": [str(one.passage.id) for one in self.listed], "inherit": True}
        if fix:
            initial |= {"wordings": listing.questions_of(fix), "text": fix.text}
        super().__init__(data, initial=initial)
        if not (self.reach and self.reach.inherited):
            del self.fields["inherit"]

    @property
    def needs_review(self) -> bool:
        """Also in the seconds before the memory has caught up with a changed source."""
        if not self.fix:
            return False
        changed = (not now or (self.fix.text and now.passage.text != was.text) for was, now in self.stored)
        return self.fix.stale or any(changed)

    @property
    def is_vetoed(self) -> bool:
        return bool(self.fix) and vetoes().filter(fix=self.fix).exists()

    @property
    def reviewed(self) -> str:
        """A digest of what the page puts up for review. To save is to vouch for that, so it must have been seen."""
        if not (self.fix and self.needs_review):
            return ""
        shown = (self.fix.orphaned, [now and now.passage.text for _was, now in self.stored])
        return hashlib.sha256(repr(shown).encode()).hexdigest()

    @property
    def rows(self) -> list[dict[str, Any]]:
        ticked = self["sources"].value() or ()
        return [
            verified.source_row(was, now) | {"ticked": now and str(now.passage.id) in ticked}
            for was, now in self.stored
        ]

    @property
    def added(self) -> list[Passage]:
        return self._new(self["sources"].value() or ())

    @property
    def replacements(self) -> list[Passage]:
        """For a source that is gone: what the question finds now."""
        if not self.fix or len(self.listed) == len(self.stored):
            return []
        shown = {passage.id for passage in (*self.added, *(one.passage for one in self.listed))}
        return [passage for passage in verified.search(self.collection, self.fix.question) if passage.id not in shown]

    def clean_sources(self) -> list[Cited]:
        ids = set(self.cleaned_data["sources"])
        cited = [*(one for one in self.listed if str(one.passage.id) in ids), *map(Cited, self.added)]
        if ids != {str(one.passage.id) for one in cited}:
            raise ValidationError(_("A source has just changed. Find it again."))
        return cited

    def clean(self) -> None:
        if self.reviewed not in ("", self.data.get("reviewed")):
            raise ValidationError(_("A source has changed since you opened this page. Check it, and save again."))

    def save(self, user: User) -> Fix | None:
        """None if it is refused, and the form then has the errors."""
        if not self.is_valid():
            return None
        try:
            return self._save(user)
        except ValidationError as error:
            for name, messages in error.update_error_dict({}).items():
                self.add_error(name if name in self.fields else "wordings" if name == "question" else None, messages)
            return None

    def _save(self, user: User) -> Fix:
        if not self.fix:
            given = self.cleaned_data
            return curating.add(user, self.collection, given["wordings"], given["text"], given["sources"])
        if not ((changes := self.changes()) or self.needs_review or self.is_vetoed):
            return self.fix
        questions, text, cited = map(changes.get, ("wordings", "text", "sources"))
        return curating.revise(user, self.fix, questions, text, cited, () if "inherit" in changes else None)

    def _new(self, ids: Iterable[str]) -> list[Passage]:
        listed = {one.passage.id for one in self.listed}
        return [passage for passage in verified.passages(self.collection, ids) if passage.id not in listed]
