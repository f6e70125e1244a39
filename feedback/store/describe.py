"""A template's steps in plain words."""

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from feedback.schemas.template_spec import Step, TemplateSpec
from search.pages.forms.asking import FORMATS, LENGTHS


def steps(spec: TemplateSpec) -> list[str]:
    """In the order in which a notice about a skipped step counts them. Nothing that a step holds is left out."""
    searches = [_("Search for: %(text)s") % {"text": text} for text in spec.searches]
    return [*searches, *map(step, spec.others)]


def step(given: Step, short: bool = False) -> str:
    op = given["op"]
    if passage := given.get("passage"):
        grades = _("Grade as irrelevant"), _("Grade as partly relevant"), _("Grade as relevant")
        place = _("Move to place %(n)s") % {"n": given.get("position", 0) + 1}
        verb = {"pin": _("Pin"), "exclude": _("Exclude"), "move_passage": place}.get(op) or grades[given["grade"]]
        quote = Truncator(passage["quote"]).chars(100) if short else passage["quote"]
        return f"{verb}: {passage['source']} · “{quote}”" if quote else f"{verb}: {_('Deleted or restricted document')}"
    if op == "cut":
        return _("Read the first %(n)s passages") % {"n": given["position"]}
    if op == "style":
        chosen = LENGTHS.get(given.get("length", "")), FORMATS.get(given.get("format", ""))
        parts = (*chosen, given.get("language"), given.get("instruction"))
        return _("Style: %(text)s") % {"text": ", ".join(str(part) for part in parts if part)}
    labels = {"sources": _("Only"), "exclude_sources": _("Not"), "after": _("Dated from"), "before": _("Dated until")}
    said = ((label, given.get(name)) for name, label in labels.items())
    filters = (f"{label} {value if isinstance(value, str) else ', '.join(value)}" for label, value in said if value)
    return _("Filter: %(text)s") % {"text": "; ".join(filters) or _("None")}
