"""A job's progress and verdict in plain words. A point is a hundredth of the part's measure, which is mostly nDCG."""

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from feedback.models import Fix, Release, Training
from feedback.releases import serving
from feedback.schemas.training_report import Attempt, Gain, Report
from feedback.training.registry import PARTS

_FATES = {
    "used": _("Improved"),
    "no_gain": _("No proven gain"),
    "held_back": _("Held back"),
    "too_little": _("Needs more feedback"),
    "no_time": _("No time left"),
    "resting": _("Not tried this time"),
    "served": _("Cannot be trained: it is on the embedding server"),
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
    "unshown_loss": _(
        "The trained search put passages that nobody has judged above the liked ones, so it was held back."
    ),
    "unseen_loss": _("The trained search did worse on questions unlike those with feedback, so it was held back."),
    "guard_loss": _("The trained search did worse on a verified answer, so it was held back. Retire that to allow it."),
    "list_loss": _("The trained search would lose the model that orders the list, and do worse, so it was held back."),
    "same_order": _(
        "The trained search was surer of itself, but put the passages in no better order. "
        "More feedback may change that."
    ),
    "stopped": _("The training was stopped, and search stays as it was."),
    "outdated": _("The index or the live release changed meanwhile, so the result was dropped. Train again."),
    "failed": _("The training failed, and search stays as it was."),
}


def step(name: str) -> str:
    return str(_STEPS[name]) if name in _STEPS else gettext("Training: %(part)s") % {"part": PARTS[name].label}


def points(value: float) -> str:
    return f"{100 * value:+.1f}"


def interval(gain: Gain) -> str:
    figures = {name: points(getattr(gain, name)) for name in ("mean", "low", "high")}
    words = gettext(
        "%(mean)s points on %(n)s questions that it had not seen; very likely (95%%) between %(low)s and %(high)s."
    )
    return words % (figures | {"n": gain.questions})


def more_questions(count: int) -> str:
    words = ngettext(
        "Approve or correct the answer to at least %(n)s more question.",
        "Approve or correct the answers to at least %(n)s more questions.",
        count,
    )
    return words % {"n": count}


def verdict(report: Report, is_current: bool = True) -> list[str]:
    """The verdict, and then its details. What it lacked is said only while no feedback has come since."""
    said = [str(_VERDICTS[report.verdict])]
    if report.verdict == "better" and report.held_back:
        said = [gettext("The new release improves the answers, and leaves the ranking as it was.")]
    if report.problem:
        said.append(report.problem.translated())
    if report.gain and report.verdict != "same_order":
        said.append(interval(report.gain))
    coupled = [attempt for attempt in report.attempts if PARTS[attempt.part].measure]
    telling = (attempt for attempt in coupled if attempt.fate == "used" or report.verdict != "better")
    said += (f"{PARTS[attempt.part].measure} {interval(attempt.gain)}" for attempt in telling if attempt.gain)
    if report.needs_approval:
        said.append(gettext("Too few answers with a thumbs-up have stayed the same, so it needs your approval."))
    if report.held_back.endswith("_loss"):
        said.append(str(_VERDICTS[report.held_back]))
    said += (f"“{guard}”" for guard in Fix.objects.filter(pk__in=report.broken_guards))
    if not is_current:
        return said
    if coupled and report.verdict == "too_little":
        said.append(gettext("Rewrite about 60 answers in debug mode, or grade passages."))
    elif report.more_needed and report.verdict == "too_little":
        said.append(more_questions(report.more_needed))
    elif report.more_needed:
        said.append(gettext("About %(n)s more judged questions would settle it.") % {"n": report.more_needed})
    return said


def fate(attempt: Attempt) -> str:
    part = PARTS[attempt.part]
    if attempt.fate == "too_little" and part.requirement:
        return str(part.requirement)
    if attempt.fate == "too_little" and part.fewest_questions:
        return gettext("Needs %(n)s judged questions") % {"n": part.fewest_questions}
    return str(_FATES[attempt.fate])


def standing(release: Release) -> str:
    words = {
        "live": gettext("Release %(n)s is live."),
        "building": gettext("Release %(n)s goes live as soon as its index is built."),
        "trial": gettext("Release %(n)s is on trial."),
        "waiting": gettext("Release %(n)s waits for your approval on the Training tab."),
    }
    return words.get(serving.standing(release), gettext("Release %(n)s is not live.")) % {"n": release.number}


def summary(training: Training) -> str:
    return step(training.step) if training.status in Training.OPEN else " ".join(verdict(training.report))
