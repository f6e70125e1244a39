"""What speaks for a span of the question as the words of a slot."""

import math
from collections import defaultdict

from feedback.store.matching.alignment import Alignment, Features, Span
from feedback.store.matching.token_features import cue_of, ending_of, neighbour_of, role_of, shape_of
from feedback.store.matching.tokens import (
    BREAK,
)


def span_features(alignment: Alignment, span: Span, slot: int) -> Features:
    features: Features = defaultdict(float)
    words = (word_features(alignment, at) for at in range(*span))
    edges = edge_features(alignment, span[0], -1), edge_features(alignment, span[1] - 1, 1)
    for part in (*words, *edges, whole_features(alignment, span), context_features(alignment, span, slot)):
        for name, value in part.items():
            features[name] += value
    return features


def word_features(alignment: Alignment, at: int) -> Features:
    token, language = alignment.tokens[at], alignment.language
    return {
        f"{language}/holds_{token.kind}": 1,
        f"{language}/holds_{shape_of(token)}": 1,
        f"{language}/holds_sense_{token.sense}": 1,
        f"holds:{token.text}": 1,
        "holds_frame": alignment.framing[at] ** 2,
        f"{language}/holds_topic": max(0, alignment.topical[at]),
        "holds_same_word": alignment.framing[at] == 1,
    } | {f"{language}/holds_like_{kind}": cosine for kind, cosine in alignment.kinds[at].items()}


def edge_features(alignment: Alignment, inner: int, step: int) -> Features:
    """Of a span that ends at that word, on its left (-1) or its right (1)."""
    outer = inner + step
    edge, beside, beyond = alignment.tokens[inner], alignment.token(outer), alignment.token(outer + step)
    side = f"{alignment.language}/{'left' if step < 0 else 'right'}"
    features: Features = {
        f"{side}_edge_{shape_of(edge)}": 1,
        f"{side}_of_{shape_of(beside)}": 1,
        f"{side}_edge_tag_{edge.tag}": 1,
        f"{side}_of_tag_{beside.tag}": 1,
        f"{side}_edge:{edge.text}": 1,
        f"{side}_of:{beside.text}": 1,
        f"{side}_cut_{role_of(edge)}_{role_of(beside)}": 1,
        f"{side}_senses_{edge.sense}_{beside.sense or beside.kind}": 1,
        f"{side}_edge_{role_of(edge)}_of_{beside.kind}": 1,
        f"{side}_edge_{role_of(edge)}_to_{alignment.token(inner - step).kind}": 1,
        f"{side}_of_{role_of(beside)}_then_{beyond.kind}": 1,
        f"cut_{role_of(edge)}_{role_of(beside)}": 1,
        f"{side}_edge_frame": alignment.framing[inner],
        f"{side}_edge_topic": alignment.topical[inner],
        "splits_name": edge.is_name and beside.is_name,
        "splits_word": alignment.token(max(inner, outer)).continues,
        "at_space": _follows_space(alignment, max(inner, outer)),
    }
    features |= {f"{side}_edge_like_{kind}": cosine for kind, cosine in alignment.kinds[inner].items()}
    if not edge.text.isascii():
        features |= {f"{side}_edge_character:{edge.text[min(0, -step)]}": 1}
    if beside.has_meaning:
        features |= {f"{side}_of_like_{kind}": cosine for kind, cosine in alignment.kinds[outer].items()}
        features |= {
            f"{side}_of_topic": alignment.topical[outer],
            f"{side}_of_unmatched_{role_of(beside)}": 1 - alignment.framing[outer],
            f"{side}_of_unmatched": 1 - alignment.framing[outer],
            f"{side}_of_best_match": alignment.is_best[outer],
            f"{side}_of_like_examples": max((usual[outer] for usual in alignment.usual), default=0),
            f"{alignment.language}/cuts_related": float(alignment.vectors[inner] @ alignment.vectors[outer]),
        }
    return features


def whole_features(alignment: Alignment, span: Span) -> Features:
    first, end = span
    inside = alignment.tokens[first:end]
    names, meant = [token.is_name for token in inside], [at for at in range(*span) if alignment.tokens[at].has_meaning]
    return {
        "length": math.log(end - first),
        f"{alignment.language}/width_{min(alignment.width(span), 9)}": 1,
        "has_name": any(names),
        "all_name": all(names),
        "lacks_name": alignment.has_name and not any(names),
        "edge_leaves_name": (2 - names[0] - names[-1]) * (any(names) and alignment.language == "en"),
        "lacks_noun": not any(role_of(token) in ("noun", "thing", "party") for token in inside),
        "lacks_content": not any(token.kind == "content" for token in inside),
        "has_grammar": len(meant) < len(inside),
        "has_space": any(_follows_space(alignment, at) for at in range(first + 1, end)),
        "least_framing": min(alignment.framing[at] for at in meant),
        "least_topic": min(alignment.topical[at] for at in meant),
        "takes_coverage": sum(most - max(before[first], after[end]) for most, before, after in alignment.covered),
    }


def context_features(alignment: Alignment, span: Span, slot: int) -> Features:
    """Whether the span has the neighbours that the slot has, or those of another slot."""
    features: Features = defaultdict(float)
    usual = [max(each[slice(*span)]) for each in alignment.usual]
    features["like_examples"] = usual[slot]
    features["like_other_examples"] = max(usual[:slot] + usual[slot + 1 :], default=0)
    features["edges_like_examples"] = alignment.usual[slot][span[0]] + alignment.usual[slot][span[1] - 1]
    head = alignment.tokens[span[1] - 1]
    features["ends_as_example"] = any(ending_of(head) == ending_of(each) for each in alignment.heads[slot])
    features["named_as_example"] = any(head.is_name and each.is_name for each in alignment.heads[slot])
    features["party_as_example"] = any(
        (head.sense == "party") == (each.sense == "party") for each in alignment.heads[slot]
    )
    for side, step, edge in (("left", -1, span[0]), ("right", 1, span[1] - 1)):
        beside = neighbour_of(alignment.tokens, edge, step)
        kind = alignment.token(beside).kind
        for other, place in enumerate(alignment.places):
            whose, wanted = "own" if other == slot else "other", neighbour_of(alignment.parts, place, step)
            wanted_kind = alignment.parts[wanted].kind if 0 <= wanted < len(alignment.parts) else "break"
            features[f"{whose}_{side}_class"] += kind == wanted_kind
            if len(alignment.places) > 1 and other == slot:
                theirs = alignment.parts[wanted] if 0 <= wanted < len(alignment.parts) else BREAK
                features[f"{alignment.language}/{side}_{cue_of(alignment.token(beside))}_for_{cue_of(theirs)}"] = 1
            if "break" not in (kind, wanted_kind):
                features[f"{whose}_{side}_{'word' if alignment.token(beside).has_meaning else 'grammar'}"] += (
                    alignment.likeness[beside, wanted]
                )
    return features


def _follows_space(alignment: Alignment, at: int) -> bool:
    """Between Chinese words, where it parts keywords."""
    before, token = alignment.token(at - 1), alignment.token(at)
    return not (before.text.isascii() or token.text.isascii()) and before.end < token.start
