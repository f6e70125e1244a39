"""A follow-up as one text: the earlier questions, a mark, and its own words. It is stored and shown so."""

MARK = " ↳ "


def with_context(context: str, own: str) -> str:
    return f"{context}{MARK}{own}"


def context_of(text: str) -> str:
    """Blank for a question that stands alone."""
    return text.rpartition(MARK)[0]


def own_words(text: str) -> str:
    return text.rpartition(MARK)[2]


def run_together(text: str) -> str:
    """For a model to read."""
    return text.replace(MARK, " ")
