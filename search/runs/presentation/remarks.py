"""What is said about an answer, in the language of its question."""

from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from search.core.answer import Confidence
from search.core.record import Record
from search.models import Run
from search.pipeline.answer.answerability import unanswered_phrases
from search.runs.presentation import fixes
from search.text.language_tags import language_of


def question_language(run: Run) -> str:
    """The interface language that is the question's own, if there is one."""
    return {"zh-Hans": "zh-hans", "en": "en"}.get(language_of(run.question)) or translation.get_language() or "en"


def confidence(record: Record) -> Confidence:
    """An answer that opens with the user's own words is no guess. An older refusal was stored as if it were sure."""
    if record.abstained:
        return "low"
    is_own = record.sentences and record.sentences[0].origin == "user" and not record.verified
    return "high" if is_own else record.confidence


def is_closest_match(record: Record) -> bool:
    return confidence(record) == "low" and bool(record.sentences) and not record.from_memory


def hedge(run: Run) -> str:
    if not is_closest_match(run.record):
        return ""
    with translation.override(question_language(run)):
        return _("This is the closest match. It may not answer your question.")


def missing_words(run: Run) -> str:
    """Of a closest match."""
    if not (is_closest_match(run.record) and not run.record.verified and (missing := unanswered_phrases(run.record))):
        return ""
    with translation.override(question_language(run)):
        return f"{_('The nearest passages say nothing of:')} {', '.join(missing)}"


def credit(run: Run) -> str:
    """Who chose or wrote the answer, when, and for what question. It is verified only if it holds for everyone."""
    if not (made := fixes.verified(run)):
        return ""
    with translation.override(question_language(run)):
        if made.is_verified:
            line = _("Verified by %(who)s on %(date)s.")
        elif made.shared:
            line = _("Verified for a similar question by %(who)s on %(date)s.")
        else:
            line = _("Given by %(who)s on %(date)s, and not verified.")
        unnamed = _("a former member") if made.shared else _("a visitor")
        line %= {"who": made.author or unnamed, "date": made.date}
        return f"{line} {_('Written for the question:')} {made.question}" if made.question else line


def row_count(run: Run) -> str:
    if not (rows := run.record.rows):
        return ""
    with translation.override(question_language(run)):
        if rows.skipped:
            numbers = {"first": rows.skipped + 1, "last": rows.skipped + rows.shown, "n": rows.matching}
            return _("Showing %(first)s–%(last)s of %(n)s matching rows") % numbers
        if rows.shown < rows.matching:
            return _("Showing %(shown)s of %(n)s matching rows") % {"shown": rows.shown, "n": rows.matching}
        return ngettext("%(n)s matching row", "%(n)s matching rows", rows.matching) % {"n": rows.matching}


def in_context(run: Run) -> str:
    """What stands between a lead and the excerpt that it is from."""
    with translation.override(question_language(run)):
        return _("In context")
