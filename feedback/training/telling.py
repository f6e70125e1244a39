"""A job's progress and verdict in plain words. A point is a hundredth of nDCG."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from feedback.models import Training
from feedback.training.report import Gain, Report

PARTS = {
    "ranker": _("How the signals are weighed"),
    "nudge": _("Passages moved towards their questions"),
    "cut_off": _("How many passages are read"),
    "query_encoder": _("The model that reads questions"),
    "cross_encoder": _("The model that reads passages closely"),
    "encoder": _("The model that indexes the documents"),
}
FATES = {
    "used": _("Improved"),
    "no_gain": _("No proven gain"),
    "too_little": _("Needs more feedback"),
    "no_time": _("No time left"),
    "resting": _("Not tried this time"),
    "failed": _("Failed"),
}
_STEPS = {
    "": _("Waiting for its turn"),
    "reading": _("Going through the questions"),
    "embedding": _("Reading the documents with a new model"),
    "testing": _("Testing"),
}
_VERDICTS = {
    "better": _("The new release is better."),
    "warmed_up": _(
        "The new release does better on made-up questions. Nobody has judged it, so it needs your approval."
    ),
    "too_little": _("There is too little feedback to prove anything."),
    "no_gain": _("Nothing was clearly better, so search stays as it was."),
    "unshown_loss": _("The candidate put passages that nobody has judged above the liked ones, so it was held back."),
    "unseen_loss": _("The candidate did worse on questions unlike those with feedback, so it was held back."),
    "guard_loss": _("The candidate did worse on a pinned question, so it was held back."),
    "outdated": _("The index or the live release changed meanwhile, so the candidate was dropped. Train again."),
    "failed": _("The training failed, and search stays as it was."),
}


def step(name: str) -> str:
    return str(_STEPS[name]) if name in _STEPS else gettext("Training: %(part)s") % {"part": PARTS[name]}


def points(value: float) -> str:
    return f"{100 * value:+.1f}"


def interval(found: Gain) -> str:
    figures = {name: points(getattr(found, name)) for name in ("mean", "low", "high")}
    words = gettext("%(mean)s points on %(n)s held-out questions (95%% interval: %(low)s to %(high)s).")
    return words % (figures | {"n": found.questions})


def verdict(report: Report) -> list[str]:
    """The verdict, and then its details."""
    said = [str(_VERDICTS[report.verdict])]
    if report.problem:
        said.append(report.problem.translated())
    if report.gain:
        said.append(interval(report.gain))
    elif report.verdict == "better":
        said.append(gettext("It ranks as before, and chooses better how many passages to read."))
    if report.held_back.endswith("_loss"):
        said.append(str(_VERDICTS[report.held_back]))
    if report.more_needed and report.verdict == "too_little":
        said.append(gettext("Grade or pin passages on at least %(n)s more questions.") % {"n": report.more_needed})
    elif report.more_needed:
        said.append(gettext("About %(n)s more judged questions would settle it.") % {"n": report.more_needed})
    return said


def summary(training: Training) -> str:
    return step(training.step) if training.status in Training.OPEN else " ".join(verdict(training.report))
