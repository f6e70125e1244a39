"""Candidate proposals: the edits that an agent would make at every stage, with reason and confidence."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from agents.profile import traits
from agents.profile.beliefs import DEFAULTS
from agents.profile.local_judge import Prediction
from agents.review.trust import LIKELY, TrackRecord
from agents.schemas import Opinion, Profile
from search import limits
from search.core import edits as v
from search.core.passage import Passage
from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Run
from search.text.terms import content_terms

_LIKED, _DISLIKED = 0.5, 0.25  # the chances beyond which a label is logged
_SALIENT = 0.4  # log-odds that make a feature the reason
_SECOND_QUESTION = re.compile(
    r"(?<=[?？])\s*(?=\w)|,? and (?=(?:what|who|when|where|why|how|which)\b)|[，；](?:以及|还有|另外)，?", re.IGNORECASE
)
_MOST_PARTS = 3
# Why a passage is liked, and why it is not.
_REASONS = {
    "opened": (_("You opened it."), ""),
    "dwell": (_("You read it for a while."), _("You closed it again at once.")),
    "passed": ("", _("You passed over it and opened another source.")),
    "copied": (_("You copied the answer that quotes it."), ""),
    "rated": (_("You liked the answer that quotes it."), _("You disliked the answer that quotes it.")),
    "rephrased": ("", _("You asked again in other words.")),
    "model": (_("The language model finds that it answers the question."), _("The language model finds it no help.")),
    "place": (_("You tend to trust “%(name)s”."), _("You tend to avoid “%(name)s”.")),
    "document": (_("You have liked this document before."), _("You have turned this document down before.")),
    "recent": (_("Its date suits you."), _("Its date does not suit you.")),
    "chinese": (_("It is in the language that you prefer."), _("It is not in the language that you prefer.")),
    "topic": (_("It touches on your usual topics."), ""),
}
_BY_MATCH = (_("It matches the question closely."), _("It seems less useful than the other sources."))


@dataclass(frozen=True)
class CandidateProposal:
    rule: str
    edits: Sequence[v.Correction]
    reason: Message
    confidence: float
    document: int | None = None
    matters: bool = True  # it could change the answer
    unaided: float = 1.0  # the confidence without a language model's word, where that is less


def labels(predictions: Sequence[Prediction]) -> dict[v.Label, float]:
    """For the log. That a passage which nobody looked at is irrelevant goes without saying."""
    return {
        _label(prediction): max(prediction.chance, 1 - prediction.chance)
        for prediction in predictions
        if prediction.chance >= _LIKED
        or (prediction.chance <= _DISLIKED and prediction.row.features.keys() & {"cited", "opened"})
    }


def for_evidence(run: Run, profile: Profile, predictions: Sequence[Prediction]) -> Iterator[CandidateProposal]:
    """Those that its agreement is measured on. Calling uncited passages irrelevant would make that too easy."""
    for prediction in predictions:
        if prediction.chance >= LIKELY or (prediction.chance <= 1 - LIKELY and "cited" in prediction.row.features):
            yield label_proposal(run, profile, prediction)


def label_proposal(run: Run, profile: Profile, prediction: Prediction) -> CandidateProposal:
    passage = next(item.passage for item in run.record.evidence or () if item.passage.id == prediction.row.passage)
    liked = prediction.chance >= _LIKED
    confidence, unaided = (chance if liked else 1 - chance for chance in (prediction.chance, prediction.unaided))
    matters = liked != ("cited" in prediction.row.features)
    reason = _reason(prediction, passage, {belief.key for belief in profile.beliefs if belief.sign})
    return CandidateProposal("label", [_label(prediction)], reason, confidence, passage.document, matters, unaided)


def for_plan(run: Run, profile: Profile, opinion: Opinion, record: TrackRecord) -> Iterator[CandidateProposal]:
    plan = run.record.plan
    if (
        not plan
        or plan.summary
        or plan.edited
        or [step.text for step in plan.subqueries if step.kind in ("", "side")] != [run.question]
    ):
        return
    parts = list(dict.fromkeys(part.strip() for part in _SECOND_QUESTION.split(run.question)))
    if 1 < len(parts) <= _MOST_PARTS and all(len(content_terms(part)) > 1 for part in parts):
        edits: list[v.Correction] = [v.RewriteSubquery(subquery="q1", text=parts[0])]
        edits += (v.AddSubquery(text=part) for part in parts[1:])
        reason = Message(_("This asks more than one thing, and each deserves a search of its own."))
        yield CandidateProposal("split", edits, reason, record.confidence("split", 0.7))
    elif opinion.search:
        reason = Message(_("The language model finds that one part of the question needs its own search."))
        yield CandidateProposal(
            "search", [v.AddSubquery(text=opinion.search)], reason, record.confidence("search", 0.6), unaided=0
        )
    known = content_terms(run.question)
    words = " ".join(belief.word for belief in profile.beliefs_about("adds") if belief.subject not in known)
    if words and len(text := f"{run.question} {words}") <= limits.QUESTION_CHARS:
        reason = Message(_("You often add “%(name)s” to a search."), {"name": words})
        yield CandidateProposal(
            "adds", [v.RewriteSubquery(subquery="q1", text=text)], reason, record.confidence("adds", 0.65)
        )


def for_answer(
    run: Run, profile: Profile, opinion: Opinion, record: TrackRecord, chosen: Sequence[str]
) -> Iterator[CandidateProposal]:
    """A firm habit of style is applied when the question is asked, so these are the budding ones."""
    for belief in profile.beliefs_about("length", "format", "language") if run.record.sentences else ():
        if getattr(run.style, belief.kind) == DEFAULTS[belief.kind] and belief.kind not in chosen:
            restyle = v.Restyle.model_validate({belief.kind: belief.subject})
            yield CandidateProposal(
                "style", [restyle], Message(_("You chose this style before.")), record.confidence("style", 0.65)
            )
    if any(sentence.id == opinion.idle for sentence in run.record.sentences):
        reason = Message(_("The language model finds that this sentence does not help."))
        yield CandidateProposal(
            "idle", [v.FlagSentence(sentence=opinion.idle)], reason, record.confidence("idle", 0.6), unaided=0
        )


def _label(prediction: Prediction) -> v.Label:
    return v.Label(passage=prediction.row.passage, grade=2 if prediction.chance >= _LIKED else 0)


def _reason(prediction: Prediction, passage: Passage, believed: Set[str]) -> Message:
    """The feature that says most. A preference is named only if the user can find it in their profile."""
    against, row = prediction.chance < _LIKED, prediction.row
    pulls = {
        kind: -share if against else share
        for name, share in sorted(prediction.shares.items(), key=lambda pair: abs(pair[1]))
        if (kind := name.partition(":")[0]) in _REASONS and _REASONS[kind][against]
        if name in row.features or name in believed
    }
    if pulls.get("dwell", 0) >= _SALIENT:
        pulls["dwell"] += pulls.pop("opened", 0)
    kind = max(pulls, key=lambda name: pulls[name], default="")
    if pulls.get(kind, 0) < _SALIENT:
        return Message(_BY_MATCH[against])
    return Message(_REASONS[kind][against], {"name": traits.place(passage)} if kind == "place" else {})
