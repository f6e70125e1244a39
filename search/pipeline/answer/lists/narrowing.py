"""Follow-ups such as "only the closed ones", which add a condition to those of the questions before them."""

import re

from search.core.conversation import MARK, own_words
from search.core.plan import Plan
from search.core.question import Question

_NARROWS = re.compile(
    r"\A\W*(?:(?:and|but|now|ok|show|list|me)\W+)*(?:only|just)\b(?: those\b| these\b)?"
    r"|\bonly\W*\Z|\b(?:of|among) (?:them|those|these)\b|\A(?:只|仅)[要看列]?|其中",
    re.IGNORECASE,
)


def narrowed_query(question: Question, plan: Plan) -> str:
    """The question that selected the rows, and each that has narrowed it since. Blank if this one narrows nothing."""
    if plan.edited or not plan.context:
        return ""
    asked = dict.fromkeys((plan.standalone, *(turn.standalone for turn in reversed(question.history))))
    texts: list[str] = []
    for text in map(own_words, asked):
        if not _NARROWS.search(text):
            return MARK.join((text, *texts)) if texts else ""
        texts.insert(0, _NARROWS.sub(" ", text))
    return ""
