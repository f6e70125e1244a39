"""The search box for several collections."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from search import access, plugins
from search.models import Collection, Run
from search.pages.forms.asking import AskForm
from search.runs.scope import Federation, Scope


class FederatedAskForm(AskForm):
    collections = forms.MultipleChoiceField(
        error_messages={
            "required": _("Choose at least one collection."),
            "invalid_choice": _("There is no such collection, or it is not shared with you."),
        }
    )
    web = forms.BooleanField(required=False)

    def __init__(self, user: access.Viewer, *args: Any, **kwargs: Any) -> None:
        super().__init__(None, *args, **kwargs)
        self.readable = list(access.collections(user).select_related("owner").order_by("name", "pk"))
        joined = set(access.joined(user).values_list("pk", flat=True))
        self.joined = [each for each in self.readable if each.pk in joined]
        self.others = [each for each in self.readable if not (each.pk in joined or each.public)]
        self.public = [each for each in self.readable if each.public and each.pk not in joined]
        self.fields["collections"].choices = [(each.slug, each.name) for each in self.readable]  # type: ignore[attr-defined]

    @staticmethod
    def ticks_of(run: Run, user: access.Viewer, is_own: bool) -> dict[str, Any]:
        """Another person's choice of public collections, or of the web, is not the viewer's."""
        joined = set(access.joined(user).values_list("pk", flat=True))
        ticked = [each for each in run.searched if is_own or each.pk in joined] or [run.collection]
        return {"collections": [each.slug for each in ticked], "web": is_own and run.web}

    @property
    def ticked(self) -> list[Collection]:
        slugs = set(self["collections"].value() or ())
        return [each for each in self.readable if each.slug in slugs]

    @property
    def offers_web(self) -> bool:
        return any(map(plugins.adds_documents, {*self.joined, *self.ticked}))

    def chosen_scope(self) -> Scope:
        return Federation(self.ticked, self.cleaned_data["web"])
