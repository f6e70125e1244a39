from django import forms
from django.utils.translation import gettext_lazy as _

from feedback.models.glossary import MEANING_CHARS, TERM_CHARS
from search.pages.forms.editing import EditForm


class NewTermForm(forms.Form):
    term = forms.CharField(label=_("Term"), max_length=TERM_CHARS, help_text=_("What your team says, such as PTO."))
    meaning = forms.CharField(
        label=_("Stands for"), max_length=MEANING_CHARS, help_text=_("What the documents say, such as paid time off.")
    )


class TermForm(EditForm, NewTermForm):
    """For an entry or a proposal that is stored."""
