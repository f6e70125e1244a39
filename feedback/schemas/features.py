"""The ranking features that come from feedback. Unlike a retriever's, they weigh nothing until they are fitted."""

from typing import NamedTuple


class MemoryFeatures(NamedTuple):
    """From 0 to 1, or to -1 for an objection. The memory's validation weighs the first two, and a ranker the rest."""

    support: float = 0.0
    objection: float = 0.0
    # From here on, a vote on a passage of a short document counts for all its passages.
    wide_support: float = 0.0
    wide_objection: float = 0.0
    close_support: float = 0.0  # with similarity squared, so that only close questions count
    close_objection: float = 0.0
    credible_support: float = 0.0  # by the vote's chance of being right, from questions in nearly the same words


NUDGE = "nudge"
FIX = "fix"  # the lift that fixes and thumbs-up give. It comes with its default weight, as a retriever's features do
FEEDBACK_FEATURES = (*MemoryFeatures._fields, NUDGE, FIX)
