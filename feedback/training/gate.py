"""The release gate: whether a candidate may replace the live release, judged on questions that it never saw."""

import math
from dataclasses import dataclass, replace

from feedback.schemas.training_report import Gain, Move, Report, Verdict
from feedback.stats import normal_loss
from feedback.training.measures import ScoredQueries, gain

FEWEST_QUESTIONS = 20
SIGNIFICANCE = 0.01
_PRIOR_SPREAD = 0.03  # of candidates' true gains, which are taken to be as often below 0 as above
_OVERFITTING = 1.5  # divided by the number of questions: what a fit to so few is taken to lose on others
_ODDS = 12  # how many times its expected loss a candidate's expected gain must be
LEAST_GAIN = 0.002
_UNSHOWN_LOSS = 0.005
_UNSHOWN_LOSS_OF_AN_ENCODER = 0.03  # one that gains still loses this way, since it lists other documents
_NOVEL = 0.7
_UNSEEN_LOSS = 0.02
_SLIP = 0.03  # in reciprocal rank: any fall from the first five places, or a long one from lower down
_MOVES = 5


@dataclass(frozen=True)
class EvalSets:
    held_out: ScoredQueries
    synthetic: ScoredQueries  # questions made from the collection's own text
    regression: ScoredQueries  # the verified answers' questions, keyed by those answers' ids
    encoder: str = ""  # the tuned one that has embedded the passages
    is_proven: bool = False  # it adds to a candidate that has passed, on more questions than can test this one


def is_significant(gained: Gain, level: float = SIGNIFICANCE) -> bool:
    return gained.questions >= FEWEST_QUESTIONS and gained.chance < level and gained.mean >= LEAST_GAIN


def is_worth_the_risk(gained: Gain, overfitting: float = _OVERFITTING) -> bool:
    """Expected gain against expected loss, under the posterior of its true gain. A mistake can be rolled back."""
    if gained.questions < FEWEST_QUESTIONS or gained.mean < LEAST_GAIN:
        return False
    error = max(_standard_error(gained), 1e-9)
    z = (gained.mean - overfitting / gained.questions) / error * _PRIOR_SPREAD / math.hypot(_PRIOR_SPREAD, error)
    expected_loss = normal_loss(z)  # both in units of the posterior's deviation
    return z + expected_loss >= _ODDS * expected_loss


def predicts_labels(queries: ScoredQueries) -> bool:
    """Whether it agrees with the grades clearly better than its reverse does. No ranking does with grades at random.

    Approved answers are left out, since those were the ranking's own choice.
    """
    graded = queries.only({pool.asked.key for pool in queries.pools if not pool.asked.outcome})
    agreement = gain(graded.soft_ndcg(), graded.reversed().soft_ndcg(), graded.weights)
    return is_significant(agreement) or agreement.questions < FEWEST_QUESTIONS <= len(queries.judged)


def judge(new: EvalSets, old: EvalSets) -> Report:
    ours, theirs, weights = new.held_out.judged_ndcg(), old.held_out.judged_ndcg(), old.held_out.weights
    gained, overfitting = gain(new.held_out.soft_ndcg(), old.held_out.soft_ndcg(), weights), _OVERFITTING
    if new.encoder != old.encoder:
        # Expected ranks favour the encoder that chose the judged passages. Plain ranks do not, and even they leave out
        # what only the new one finds.
        gained, overfitting = gain(ours, theirs, weights), 0
    broken = _regressions(new.regression, old.regression)
    verdict: Verdict = "better"
    if gained.questions < FEWEST_QUESTIONS:
        return Report("too_little", more_needed=FEWEST_QUESTIONS - gained.questions)
    if not ((new.is_proven or is_worth_the_risk(gained, overfitting)) and predicts_labels(new.held_out)):
        verdict = "no_gain"
    elif gain(ours, theirs, weights).mean <= 0:  # surer margins alone raise the soft measure
        verdict = "same_order"
    else:
        verdict = harm(new, old) or verdict
    report = Report(
        verdict, gain=gained, more_needed=_more_needed(gained, overfitting) if verdict == "no_gain" else None
    )
    return _with_moves(replace(report, broken_guards=broken), new.held_out, old.held_out)


def harm(new: EvalSets, old: EvalSets) -> Verdict:
    """Why a candidate must be held back whatever it gains, or nothing."""
    weights, synthetic = old.held_out.weights, old.synthetic.ndcg_at_10()
    novel = {pool.asked.key: weights.get(pool.asked.key, 0) for pool in old.held_out.pools if pool.novelty > _NOVEL}
    allowed = _UNSHOWN_LOSS if new.encoder == old.encoder else _UNSHOWN_LOSS_OF_AN_ENCODER
    if gain(new.held_out.ndcg_at_10(), old.held_out.ndcg_at_10(), weights).mean < -allowed:
        return "unshown_loss"
    unseen = gain(
        new.held_out.judged_ndcg(), old.held_out.judged_ndcg(), {key: weight for key, weight in novel.items() if weight}
    )
    if _is_loss(unseen) or _is_loss(gain(new.synthetic.ndcg_at_10(), synthetic, dict.fromkeys(synthetic, 1.0))):
        return "unseen_loss"
    return "guard_loss" if _regressions(new.regression, old.regression) else ""


def _is_loss(gained: Gain) -> bool:
    """One that is clear, or large. A handful of questions shows neither."""
    return gained.questions >= FEWEST_QUESTIONS / 2 and (gained.high < -LEAST_GAIN or gained.mean < -_UNSEEN_LOSS)


def _regressions(new: ScoredQueries, old: ScoredQueries) -> tuple[int, ...]:
    """The verified answers whose sources fall, unless others' rise as much."""
    ours = new.places()
    falls = {key: 1 / place - 1 / ours.get(key, math.inf) for key, place in old.places().items()}
    return tuple(int(key) for key in falls if falls[key] > _SLIP) if sum(falls.values()) > _SLIP else ()


def _standard_error(gained: Gain) -> float:
    return (gained.high - gained.low) / 4


def _more_needed(gained: Gain, overfitting: float) -> int | None:
    """If the gain held up. None where it is too small for that to be worth saying, or is not what is lacking."""
    error = _standard_error(gained)
    if gained.mean < max(LEAST_GAIN, error / 3) or is_worth_the_risk(gained, overfitting):
        return None
    for more in range(10, 20 * gained.questions, 10):
        total = gained.questions + more
        reach = 2 * error * math.sqrt(gained.questions / total)
        if is_worth_the_risk(Gain(gained.mean, gained.mean - reach, gained.mean + reach, total), overfitting):
            return more
    return None


def _with_moves(report: Report, new: ScoredQueries, old: ScoredQueries) -> Report:
    ours, theirs = new.places(), old.places()
    moves = [
        Move(event, theirs[key], ours[key])
        for pool in old.pools
        if (key := pool.asked.key) in ours and key in theirs and ours[key] != theirs[key]
        for event in pool.asked.judged[0].events[-1:]
    ]
    moves.sort(key=lambda move: 1 / move.before - 1 / move.after)
    won, lost = [m for m in moves if m.after < m.before], [m for m in reversed(moves) if m.after > m.before]
    return replace(report, won=tuple(won[:_MOVES]), lost=tuple(lost[:_MOVES]))
