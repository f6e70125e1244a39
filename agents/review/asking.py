"""Active learning: when an agent asks its user whether a passage helps, and about which passage."""

from collections.abc import Sequence

import numpy as np
from django.db.models import Q

from agents.models import Proposal, Review
from agents.profile.local_judge import Prediction
from feedback.log.judgments import judging_events
from feedback.memory import nearest, trust
from feedback.models import Actor, LoggedQuery
from search.runs import assembly

_WORTH_ASKING = 0.15
_BETWEEN_QUESTIONS = 4  # searches
_PATIENCE, _LONG_PAUSE = 3, 40  # after that many unanswered questions in a row, it waits that many searches
_SIMILAR = 0.6  # the similarity from which an answer bears on another question
_NEIGHBOURS = 20
_STRANGER = 0.6  # how likely someone is to know, against 1, if they have neither read nor judged the document


def best_question(row: Review, predictions: Sequence[Prediction]) -> tuple[Prediction | None, float]:
    """The passage, and the worth of an answer: the doubt about it, whom it would serve, and whether they would know."""
    if not (predictions and row.user_id):
        return None, 0.0
    own = judging_events(row.collection).filter(user=row.user_id, actor=Actor.PERSON)
    judged = set(own.filter(document__in={one.row.document for one in predictions}).values_list("document", flat=True))

    def worth(prediction: Prediction) -> float:
        knows = 1 if prediction.row.document in judged or "opened" in prediction.row.features else _STRANGER
        return knows * prediction.chance * (1 - prediction.chance)

    best, heard = max(predictions, key=worth), trust.current(row.collection, {row.user_id}).get(row.user_id, 0)
    return best, round(4 * worth(best) * max(heard, trust.UNMEASURED) * _demand(row), 3)


def may_ask(row: Review) -> bool:
    """Only where it would learn more than from any of the last few searches, in none of which it asked."""
    earlier = Review.objects.filter(user=row.user_id, pk__lt=row.pk)
    worth = list(earlier.values_list("worth", flat=True)[:_BETWEEN_QUESTIONS])
    if len(worth) < _BETWEEN_QUESTIONS or row.worth <= max(_WORTH_ASKING, *worth):
        return False
    questions = Proposal.objects.filter(review__in=earlier, asks=True)
    answers = list(questions.order_by("-pk").values_list("agreed", flat=True)[:_PATIENCE])
    pause = _LONG_PAUSE if answers == [None] * _PATIENCE else _BETWEEN_QUESTIONS
    return not questions.filter(review__in=earlier[:pause]).exists()


def _demand(row: Review) -> float:
    """Higher where similar questions have come up, and lower where people have judged those already."""
    if not (index := row.collection.live_index()):
        return 1.0
    resources = assembly.resources(index)
    if (vector := resources.vector_if_up(row.run.question)) is None:
        return 1.0
    ids, cosines = nearest.cosines(row.collection_id, index.encoder, vector)
    near = [at for at in np.argsort(-cosines)[:_NEIGHBOURS] if resources.calibration.similarity(cosines[at]) > _SIMILAR]
    topics = LoggedQuery.objects.filter(pk__in=ids[near].tolist())
    settled = topics.filter(Q(votes__by_agent=False) | Q(wordings__isnull=False)).distinct().count()
    return float(np.sqrt((1 + len(near)) / (1 + 3 * settled)))
