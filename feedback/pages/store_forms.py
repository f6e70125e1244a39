"""The store's short forms. Their pages lay them out, and the actions check their ranges."""

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext as _

from feedback.models import Review, Template
from search.pages.forms.editing import EditForm


class PublicationForm(EditForm):
    visibility = forms.ChoiceField(choices=Template.Visibility.choices)
    price = forms.IntegerField(required=False)

    def __init__(self, template: Template, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"visibility": template.visibility, "price": template.price})

    def chosen(self) -> tuple[str, int]:
        """Raises ValidationError."""
        typed = self.data.get("visibility")
        if not self.is_valid():
            raise ValidationError(_("Choose who may see it, and give the price as a whole number."))
        visibility = self.cleaned_data["visibility"]
        if visibility == Template.Visibility.PRIVATE and visibility != typed:  # it was withdrawn meanwhile
            raise ValidationError(_("The template has changed since you looked. Check it again."))
        return visibility, self.cleaned_data["price"] or 0


class ReviewForm(EditForm):
    stars = forms.IntegerField()
    text = forms.CharField(required=False, widget=forms.Textarea)

    def __init__(self, review: Review | None, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"stars": review.stars, "text": review.text} if review else {"stars": 5})


class PricesForm(EditForm):
    prices = forms.BooleanField(required=False)
