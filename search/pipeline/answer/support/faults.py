"""The ways in which a claim can go wrong. Each has a logistic model, since a right figure excuses no wrong name."""

import math
from collections.abc import Sequence

from search.inference import cache
from search.inference.runtime import EntailmentModel, Inference
from search.pipeline.answer.support import contrasts
from search.pipeline.answer.support.claims import Claim
from search.pipeline.answer.support.contrasts import is_negated
from search.pipeline.answer.support.premises import Line, Sources
from search.pipeline.answer.support.wording import Wording
from search.text.content_words import content_words
from search.text.language import is_chinese

Features = dict[str, dict[str, float]]  # by fault: unrelated, invented, name, number or negation

_MOST_LOG_ODDS = 6.0
_LIKELY = 0.3
_CLEAR_LEAD = 3.0  # in log-odds


def by_words(claim: Claim, lines: Sequence[Line], sources: Sources, asked: Wording) -> Features:
    best, everything = lines[0], sources.wording
    premise, quoted = sources.premise(lines), sources.premise(lines, with_neighbours=False)
    is_translation = is_chinese(claim.text) != is_chinese(best.text)
    of_best, names = sources.coverage(claim.terms, [best]), () if is_translation else claim.names

    def lacks_name(text: Wording) -> bool:
        return not (all(map(text.has_name, names)) and all(map(text.has_identifier, claim.identifiers)))

    features: Features = {
        "unrelated": {
            "uncovered": 1 - (bool(claim.numbers) if is_translation else sources.coverage(claim.terms, lines)),
        },
        "negation": {
            "other_polarity": of_best * (is_negated(claim.text) != is_negated(best.text)),
            "added": is_negated(claim.text) and not contrasts.implies_negation(quoted),
            "denied_there": contrasts.denies(quoted, claim.text),
            "denied_here": contrasts.denies(claim.text, quoted),
        },
    }
    if _has_other_subject(claim, best, everything):
        names = frozenset({*names, claim.text.split()[0]})
    # One line may have most of the claim, while its name or figure comes from somewhere else.
    if names or claim.identifiers:
        has_other = not all(map(Wording(claim.text).has_name, best.names))
        features["name"] = {
            "unseen": lacks_name(everything) and lacks_name(asked),
            "distant": of_best * lacks_name(Wording(sources.premise(lines[:1]))),
            "swapped": of_best * (has_other and lacks_name(Wording(best.text))),
        }
    if claim.numbers:
        features["number"] = {
            "unseen": bool(claim.numbers - Wording(premise).numbers - asked.numbers),
            "swapped": of_best * bool(claim.numbers - best.numbers and best.numbers - claim.numbers),
            "other_unit": not is_translation and contrasts.has_other_unit(claim, premise),
        }
    if not (is_negated(claim.text) or contrasts.implies_negation(quoted)):
        del features["negation"]
    return {fault: {"bias": 1} | own for fault, own in features.items()}


def _has_other_subject(claim: Claim, best: Line, everything: Wording) -> bool:
    """A first word has a capital anyway. But a new one, before the very same words, may be another name."""
    ours, theirs = claim.text.split(), best.text.split()
    return len(ours) > 2 and ours[1:3] == theirs[1:3] and not everything.has_name(ours[0])


def by_meaning(
    features: Features, claim: Claim, lines: Sequence[Line], sources: Sources, model: EntailmentModel
) -> Features:
    """With whether the premise entails the claim, and how it compares with its rivals.

    Neighbouring lines help the model with pronouns, but a negation among them misleads it. So one line is read too.
    """

    def nearest_line(text: str) -> str:
        terms = content_words(text)
        return sources.premise([max(lines, key=lambda line: sources.coverage(terms, [line]))], with_neighbours=False)

    premise, rivals = sources.premise(lines), [one for one in contrasts.rivals(claim, lines) if one.fault in features]
    pairs = [(premise, claim.text), (nearest_line(claim.text), claim.text)]
    for rival in rivals:
        against = nearest_line(rival.own) if rival.fault == "negation" else premise
        pairs += [(against, rival.own), (against, rival.other)]
    distinct = list(dict.fromkeys(pairs))
    read = dict(zip(distinct, cache.inferences(model, distinct), strict=True))
    whole, by_line, *contests = (read[pair] for pair in pairs)
    common = {
        "entailed": _log_odds(whole.entailment),
        "contradicted": _log_odds(whole.contradiction),
        "line_entailed": _log_odds(by_line.entailment),
        "line_contradicted": _log_odds(by_line.contradiction),
    }
    features = {fault: own | common for fault, own in features.items()}
    if math.exp(whole.entailment) < _LIKELY:
        whole = max(whole, *cache.inferences(model, [(sources.surroundings(lines[0]), claim.text)]))
    features["invented"] = {"bias": 1} | common | {"entailed": _log_odds(whole.entailment)}
    # Either will do: a small model misses some entailments, and a free paraphrase has few of its source's words.
    uncovered = features["unrelated"]["uncovered"]
    features["unrelated"] = {"bias": 1, "uncovered": uncovered, "neither": uncovered * (1 - math.exp(whole.entailment))}
    for rival, own, other in zip(rivals, contests[::2], contests[1::2], strict=True):
        lead = (_margin(other) - _margin(own)) / _CLEAR_LEAD
        features[rival.fault] |= {"has_rival": 1, "rival_lead": max(-1.0, min(1.0, lead))}
    return features


def _margin(inference: Inference) -> float:
    return inference.entailment - inference.contradiction


def _log_odds(log_probability: float) -> float:
    """From -1 to 1."""
    odds = log_probability - math.log(max(-math.expm1(log_probability), 1e-9))
    return max(-1.0, min(1.0, odds / _MOST_LOG_ODDS))
