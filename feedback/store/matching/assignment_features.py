"""What speaks for a way to give every slot a span, and for the match that it makes."""

import math
from collections import defaultdict
from itertools import combinations, pairwise

from feedback.store.matching.alignment import Alignment, Assignment, Features
from feedback.store.matching.token_features import are_joined, role_of
from feedback.store.matching.tokens import answer_kind_features, is_negated


def joint_features(alignment: Alignment, assignment: Assignment) -> Features:
    tokens, frame, coverage = alignment.tokens, alignment.frame(assignment), alignment.coverage(assignment)
    unmatched = [1 - alignment.framing[at] for at in frame if tokens[at].kind == "content"]
    features: Features = defaultdict(float)
    features |= {
        "coverage": sum(coverage) / len(coverage),
        "least_coverage": min(coverage),
        "unmatched": sum(unmatched),
        "most_unmatched": max(unmatched, default=0),
        "names_left": sum(tokens[at].is_name and alignment.framing[at] < 1 for at in frame),
    }
    missing = len(coverage) - sum(coverage)
    features["surplus"], features["deficit"] = max(0, sum(unmatched) - missing), max(0, missing - sum(unmatched))
    for at in frame:
        features[f"unmatched_{role_of(tokens[at])}"] += (1 - alignment.framing[at]) * tokens[at].has_meaning
    features["frame_topic"] = sum(alignment.topical[at] for at in frame)
    features["like_examples"] = sum(
        max(own[slice(*span)]) for own, span in zip(alignment.usual, assignment, strict=True)
    )
    for (one, first), (other, second) in combinations(zip(alignment.places, assignment, strict=True), 2):
        are_peers = are_joined(alignment.parts[one + 1 : other])
        features["peers_swapped" if are_peers else f"{alignment.language}/swapped"] += second < first
        between = tokens[min(first[1], second[1]) : max(first[0], second[0])]
        features["peers_joined" if are_peers else "others_joined"] += are_joined(between)
        if are_peers:
            features["peers_differ"] += tokens[first[1] - 1].is_name != tokens[second[1] - 1].is_name
            features["peers_length"] += abs(math.log(alignment.width(first) / alignment.width(second)))
            features["peers_end_alike"] += tokens[first[1] - 1].key == tokens[second[1] - 1].key
    features["adjacent"] = sum(one[1] == other[0] for one, other in pairwise(sorted(assignment)))
    return features


def form_features(alignment: Alignment, assignment: Assignment) -> Features:
    """Whether both ask for the same kind of answer and share their grammar, and how much the slots must bend."""
    frame = [alignment.tokens[at] for at in alignment.frame(assignment)]
    keys, wanted = ({token.key for token in some if token.key} for some in (frame, alignment.parts))
    named = [any(token.is_name for token in alignment.tokens[slice(*span)]) for span in assignment]
    mistyped = sum(name[0].isupper() != own for name, own in zip(alignment.slot_names, named, strict=True))
    coverage = alignment.coverage(assignment)
    return {
        "missing": len(coverage) - sum(coverage),
        "many_slots": max(0, len(assignment) - 2),
        "reordered": sum(second < first for first, second in combinations(assignment, 2)),
        "mistyped": mistyped * any(named),
        **answer_kind_features(frame, alignment.parts),
        "shared_words": len(keys & wanted) / max(len(wanted), 1),
        "negation": is_negated(frame) != is_negated(alignment.parts),
    } | _differences(alignment, assignment)


def _differences(alignment: Alignment, assignment: Assignment) -> Features:
    """By kind of word, how much of the pattern the question lacks, and how much it adds outside the slots."""
    features: Features = defaultdict(float)
    frame = alignment.frame(assignment)
    covered = alignment.likeness[frame][:, alignment.meant].max(0, initial=0)
    for at, likeness in zip(alignment.meant, covered, strict=True):
        features[f"lacks_{role_of(alignment.parts[at])}"] += 1 - float(likeness)
    for at in (at for at in frame if alignment.tokens[at].has_meaning):
        features[f"adds_{role_of(alignment.tokens[at])}"] += 1 - alignment.framing[at]
        features["adds_off_topic"] += max(0, 0.25 - alignment.topical[at]) * (alignment.tokens[at].kind == "content")
    return features
