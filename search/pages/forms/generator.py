from typing import Any

from django import forms
from django.conf import settings
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from search.models import Collection
from search.pages.forms.editing import EditForm
from search.pages.generator_costs import Costs
from search.pipeline.registry import Methods

READERS = {
    "concatenation": _("All passages in one prompt"),
    "rag_sequence": _("An answer from each passage, then a vote (RAG-Sequence)"),
    "rag_token": _("A vote on each word (RAG-Token)"),
    "replug": _("A vote on each word, weighed by the whole search (REPLUG)"),
    "fid": _("Each passage apart, then all together (Fusion-in-Decoder)"),
    "tok_rag": _("For each word, the passages or its own knowledge (Tok-RAG)"),
}
_STAGES = ("reader", "level", "teacher", "tuning")


class GeneratorForm(EditForm):
    writes = forms.BooleanField(
        label=_("Let the local model write the answers"),
        required=False,
        help_text=_("It puts a few words above the quotes. A connected language model then only plans the searches."),
    )
    level = forms.ChoiceField(
        label=_("What learns from accepted and rewritten answers"),
        choices=[("frozen", _("Frozen")), ("retriever", _("The retriever learns")), ("both", _("Both learn"))],
    )
    reader = forms.ChoiceField(label=_("How it reads the passages"), choices=READERS.items())
    teacher = forms.ChoiceField(
        label=_("How it teaches the retriever"),
        choices=[("atlas", _("Perplexity distillation (ATLAS)")), ("replug_lsr", "REPLUG-LSR")],
    )
    tuning = forms.ChoiceField(
        label=_("How it learns"),
        choices=[
            ("sft", _("From accepted and rewritten answers (SFT)")),
            ("dpo", _("From each answer before and after its correction (DPO)")),
            ("retrobust", _("From those answers, among irrelevant passages too (RetRobust)")),
            ("info_rag", _("From the documents' own text (INFO-RAG)")),
            ("joint", _("Together with the retriever (RAG)")),
        ],
    )
    generator = forms.CharField(
        label=_("Model"),
        max_length=200,
        required=False,
        help_text=_("A Hugging Face model or a folder, which the server loads. Leave it empty for the default."),
    )

    def __init__(self, collection: Collection, data: QueryDict | None = None, *, operator: bool) -> None:
        self._methods, methods = collection.methods, Methods.named(collection.methods)
        initial = {stage: getattr(methods, stage) for stage in _STAGES}
        super().__init__(
            data, initial=initial | {"writes": methods.answerer == "local", "generator": collection.generator}
        )
        self.fields["generator"].widget.attrs["placeholder"] = settings.WHETSTONE_GENERATOR
        if not operator:
            del self.fields["generator"]

    @property
    def is_in_use(self) -> bool:
        return bool(self.initial["writes"] or self.initial["level"] != "frozen")

    def clean(self) -> None:
        if self.cleaned_data.get("level") == "both" and not self.cleaned_data.get("writes"):
            self.add_error("level", gettext("For both to learn, let the local model write the answers."))

    def changes(self) -> dict[str, Any]:
        changes = super().changes()
        methods = self._methods | {stage: changes.pop(stage) for stage in _STAGES if stage in changes}
        if "writes" in changes:
            otherwise = "extractive" if methods.get("planner") == "rules" else "auto"
            methods["answerer"] = "local" if changes.pop("writes") else otherwise
        return changes | ({"methods": methods} if methods != self._methods else {})


def levels(costs: Costs) -> list[tuple[str, str, str]]:
    """Each level's name, what it means, and what it costs."""

    def cost(answers: int | None) -> str:
        if not answers:
            return gettext("Up to %(minutes)s more minutes of training a night.") % {"minutes": costs.minutes}
        words = gettext(
            "Up to %(minutes)s more minutes a night: on this machine, time to learn from about %(n)s answers."
        )
        return words % {"minutes": costs.minutes, "n": answers}

    return [
        (
            "frozen",
            gettext("The local model stays as it is, and search learns only from graded passages."),
            gettext("No more training time."),
        ),
        (
            "retriever",
            gettext("The local model shows search which passages lead to those answers. Nobody needs to grade them."),
            cost(costs.taught),
        ),
        ("both", gettext("The local model also learns to write such answers."), cost(costs.learned)),
    ]
