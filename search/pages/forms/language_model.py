from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from search.inference.chat.address import OPENAI_URL
from search.inference.chat.server import Server
from search.pages.forms.editing import EditForm
from search.runs import language_model


class ServerForm(EditForm):
    model = forms.CharField(label=_("Model"), max_length=200, widget=forms.TextInput({"placeholder": "qwen3:8b"}))
    base_url = forms.CharField(
        label=_("Base URL"),
        max_length=500,
        required=False,
        widget=forms.URLInput({"placeholder": OPENAI_URL}),
        help_text=_(
            "For Ollama here it is http://localhost:11434/v1, and for Azure the endpoint. Leave it empty for OpenAI."
        ),
    )
    api_key = forms.CharField(
        label=_("API key"),
        max_length=500,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("A local server usually needs none. The key is never shown again."),
    )
    forget_key = forms.BooleanField(label=_("Forget the stored key"), required=False)
    context_tokens = forms.IntegerField(
        label=_("Context size"),
        min_value=512,
        max_value=10_000_000,
        required=False,
        help_text=_("The tokens for a prompt and its reply together. Leave it empty to ask the server."),
    )

    def __init__(self, saved: Server | None, data: QueryDict | None = None) -> None:
        saved = None if saved and saved.socket else saved  # the embedded model has a form of its own
        shown = {"model": saved.model, "base_url": saved.base_url, "context_tokens": saved.context} if saved else {}
        super().__init__(data, initial=shown)
        self._saved = saved
        if saved and saved.api_key:
            self.fields["api_key"].help_text = _(
                "A key is stored. Leave this empty to keep it. If you change the base URL, enter the key again."
            )
        else:
            del self.fields["forget_key"]

    def clean_base_url(self) -> str:
        address: str = self.cleaned_data["base_url"].rstrip("/")
        if address and not address.lower().startswith(("http://", "https://")):
            raise ValidationError(_("The url must start with http:// or https://."))
        return address

    def clean(self) -> None:
        if self.cleaned_data.get("api_key") and "base_url" in self.overtaken and "base_url" not in self.changed_data:
            self.add_error("api_key", _("The base URL has changed since you looked. Reload the page and check it."))

    def server(self) -> Server:
        """A stored key goes only to the address that it was entered for."""
        given, saved = self.cleaned_data, self._saved
        key = given["api_key"]
        if not key and saved and saved.base_url.rstrip("/") == given["base_url"] and not given.get("forget_key"):
            key = saved.api_key
        return language_model.server(given["model"], given["base_url"], key, given["context_tokens"])
