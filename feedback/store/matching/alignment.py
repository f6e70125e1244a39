"""Slot filling by word alignment: the question's words that match the pattern's are its frame, and the rest fill slots.

Two conditional logits choose. One scores each span for each slot, and the other each way to give every slot a span.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import accumulate, combinations, pairwise

import numpy as np

from feedback.schemas.patterns import SLOT, closed_stretch
from feedback.store.matching.likeness import best_matches, resemblance_to, token_vectors, word_likeness
from feedback.store.matching.similarity import Similarity
from feedback.store.matching.token_features import are_joined, cue_of, ending_of, neighbour_of, role_of, shape_of
from feedback.store.matching.tokens import (
    BREAK,
    Token,
    answer_kind_features,
    is_negated,
    pattern_tokens,
    question_tokens,
)
from feedback.store.matching.word_classes import COMPARATIVE
from search.pipeline.weights import WEIGHTS
from search.text.language import is_chinese

Span = tuple[int, int]  # of tokens
Assignment = tuple[Span, ...]  # in the order of the pattern's slots
Features = dict[str, float]
Examples = Sequence[Mapping[str, str]]  # what has filled a pattern's slots before

SPAN_MODEL, ASSIGNMENT_MODEL = "template/span", "template/assignment"
_LONGEST_SPAN, _SPANS_PLACED, _SPANS_KEPT, _BEAM = 14, 40, 10, 24


def score(model: str, features: Features) -> float:
    weights = WEIGHTS[model]
    return sum(weights.get(name, 0) * value for name, value in features.items())


class Alignment:
    """Of one question with one pattern. Raises Unavailable."""

    def __init__(
        self, question: str, tokens: Sequence[Token], pattern: str, examples: Examples, similarity: Similarity
    ) -> None:
        self.question, self.tokens, self.pattern = question, tokens, pattern
        self._parts = pattern_tokens(pattern)
        self._slots = [at for at, part in enumerate(self._parts) if part.kind == "slot"]
        self._language = "zh" if is_chinese(question) else "en"
        self._likeness = word_likeness(tokens, self._parts, similarity)  # by token, then by part of the pattern
        self._meant = [at for at, part in enumerate(self._parts) if part.has_meaning]
        likeness = self._likeness[:, self._meant]
        self._framing: list[float] = likeness.max(1, initial=0).tolist()
        self._is_best: list[float] = (likeness * (likeness == likeness.max(0, initial=0))).max(1, initial=0).tolist()
        self._covered = [best_matches(column) for column in likeness.T.tolist()]
        self._has_name = any(token.is_name for token in tokens)
        self._vectors = vectors = token_vectors(tokens, similarity)
        self._kinds = similarity.kinds(vectors)
        self._topical: list[float] = (vectors @ similarity.word_vectors([SLOT.sub("", pattern).lower()])[0]).tolist()
        self.examples = {name: [each[name] for each in examples if name in each] for name in self.slot_names}
        self._usual = [resemblance_to(vectors, values, similarity) for values in self.examples.values()]
        self._heads = [
            [head for value in values for head in question_tokens(value)[-1:]] for values in self.examples.values()
        ]

    @property
    def slot_names(self) -> list[str]:
        return [self._parts[at].text for at in self._slots]

    def slots(self, assignment: Assignment) -> dict[str, str]:
        return dict(zip(self.slot_names, map(self.words, assignment), strict=True))

    def words(self, span: Span) -> str:
        return closed_stretch(self.question, *self._characters(span))

    def masked(self, assignment: Assignment) -> str:
        """The question as a pattern."""
        text, slots = self.question, self.slots(assignment)
        for span, name in sorted(zip(assignment, slots, strict=True), reverse=True):
            start = self.tokens[span[0]].start
            text = f"{text[:start]}{{{name}}}{text[start + len(slots[name]) :]}"
        return text

    def gist(self, assignment: Assignment) -> tuple[str, str]:
        """The question's frame and the pattern's, without their grammar."""
        frame = [self.tokens[at] for at in self._frame(assignment)]
        ours, theirs = (
            [word.text for word in some if word.kind in ("content", "interrogative")] for some in (frame, self._parts)
        )
        return " ".join(ours), " ".join(theirs)

    def form_features(self, assignment: Assignment) -> Features:
        """Whether both ask for the same kind of answer and share their grammar, and how much the slots must bend."""
        frame = [self.tokens[at] for at in self._frame(assignment)]
        keys, wanted = ({token.key for token in some if token.key} for some in (frame, self._parts))
        named = [any(token.is_name for token in self.tokens[slice(*span)]) for span in assignment]
        mistyped = sum(name[0].isupper() != own for name, own in zip(self.slot_names, named, strict=True))
        coverage = self.coverage(assignment)
        return {
            "missing": len(coverage) - sum(coverage),
            "many_slots": max(0, len(assignment) - 2),
            "reordered": sum(second < first for first, second in combinations(assignment, 2)),
            "mistyped": mistyped * any(named),
            **answer_kind_features(frame, self._parts),
            "shared_words": len(keys & wanted) / max(len(wanted), 1),
            "negation": is_negated(frame) != is_negated(self._parts),
        } | self._differences(assignment)

    def spans(self) -> list[Span]:
        """Those that could fill a slot: they start and end with a word that is more than grammar."""
        ends = [at for at, token in enumerate(self.tokens) if token.has_meaning or self._may_join(at)]
        spans = ((first, last + 1) for first in ends for last in ends if 0 <= last - first < _LONGEST_SPAN)
        return [span for span in spans if any(token.has_meaning for token in self.tokens[slice(*span)])]

    def assignments(self) -> list[tuple[Assignment, Features]]:
        """The likeliest first, by a beam search. There are none if the question has too few words."""
        if not (spans := self.spans()):
            return []
        own = self._own_scores(spans)
        spans = nlargest(_SPANS_PLACED, spans, own.__getitem__)
        beam: list[tuple[float, Assignment]] = [(0.0, ())]
        for slot in range(len(self._slots)):
            scores = {span: own[span] + score(SPAN_MODEL, self._context_features(span, slot)) for span in spans}
            total = float(np.logaddexp.reduce(list(scores.values())))
            extended = (
                (so_far + scores[span] - total, (*taken, span))
                for span in nlargest(_SPANS_KEPT, spans, scores.__getitem__)
                for so_far, taken in beam
                if all(span[1] <= first or end <= span[0] for first, end in taken)
            )
            beam = nlargest(_BEAM, extended)
        found = [(taken, self._joint_features(taken) | {"spans": so_far}) for so_far, taken in beam]
        found = [each for each in found if not self._reverses_a_list(each[0])] or found
        return sorted(found, key=lambda each: -score(ASSIGNMENT_MODEL, each[1]))

    def span_features(self, span: Span, slot: int) -> Features:
        features: Features = defaultdict(float)
        words = map(self._word_features, range(*span))
        edges = self._edge_features(span[0], -1), self._edge_features(span[1] - 1, 1)
        for part in (*words, *edges, self._whole_features(span), self._context_features(span, slot)):
            for name, value in part.items():
                features[name] += value
        return features

    def coverage(self, assignment: Assignment = ()) -> list[float]:
        """For each of the pattern's own words, how like it the nearest word outside the slots is."""
        wanted = [at for at in self._meant if self._parts[at].kind == "content"] or self._meant
        covered: list[float] = self._likeness[self._frame(assignment)][:, wanted].max(0, initial=0).tolist()
        return covered or [1.0]

    def _differences(self, assignment: Assignment) -> Features:
        """By kind of word, how much of the pattern the question lacks, and how much it adds outside the slots."""
        features: Features = defaultdict(float)
        frame = self._frame(assignment)
        for at, likeness in zip(self._meant, self._likeness[frame][:, self._meant].max(0, initial=0), strict=True):
            features[f"lacks_{role_of(self._parts[at])}"] += 1 - float(likeness)
        for at in (at for at in frame if self.tokens[at].has_meaning):
            features[f"adds_{role_of(self.tokens[at])}"] += 1 - self._framing[at]
            features["adds_off_topic"] += max(0, 0.25 - self._topical[at]) * (self.tokens[at].kind == "content")
        return features

    def _own_scores(self, spans: Sequence[Span]) -> dict[Span, float]:
        """The same for every slot. A word's part and an edge's are scored once, for all the spans that have them."""
        inside = [0.0, *accumulate(score(SPAN_MODEL, self._word_features(at)) for at in range(len(self.tokens)))]
        left = {at: score(SPAN_MODEL, self._edge_features(at, -1)) for at in {first for first, _ in spans}}
        right = {at: score(SPAN_MODEL, self._edge_features(at - 1, 1)) for at in {end for _, end in spans}}
        parts = {(first, end): inside[end] - inside[first] + left[first] + right[end] for first, end in spans}
        return {span: part + score(SPAN_MODEL, self._whole_features(span)) for span, part in parts.items()}

    def _word_features(self, at: int) -> Features:
        token, language = self.tokens[at], self._language
        return {
            f"{language}/holds_{token.kind}": 1,
            f"{language}/holds_{shape_of(token)}": 1,
            f"{language}/holds_sense_{token.sense}": 1,
            f"holds:{token.text}": 1,
            "holds_frame": self._framing[at] ** 2,
            f"{language}/holds_topic": max(0, self._topical[at]),
            "holds_same_word": self._framing[at] == 1,
        } | {f"{language}/holds_like_{kind}": cosine for kind, cosine in self._kinds[at].items()}

    def _edge_features(self, inner: int, step: int) -> Features:
        """Of a span that ends at that word, on its left (-1) or its right (1)."""
        outer = inner + step
        edge, beside, beyond = self.tokens[inner], self._token(outer), self._token(outer + step)
        side = f"{self._language}/{'left' if step < 0 else 'right'}"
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
            f"{side}_edge_{role_of(edge)}_to_{self._token(inner - step).kind}": 1,
            f"{side}_of_{role_of(beside)}_then_{beyond.kind}": 1,
            f"cut_{role_of(edge)}_{role_of(beside)}": 1,
            f"{side}_edge_frame": self._framing[inner],
            f"{side}_edge_topic": self._topical[inner],
            "splits_name": edge.is_name and beside.is_name,
            "splits_word": self._token(max(inner, outer)).continues,
            "at_space": self._follows_space(max(inner, outer)),
        }
        features |= {f"{side}_edge_like_{kind}": cosine for kind, cosine in self._kinds[inner].items()}
        if not edge.text.isascii():
            features |= {f"{side}_edge_character:{edge.text[min(0, -step)]}": 1}
        if beside.has_meaning:
            features |= {f"{side}_of_like_{kind}": cosine for kind, cosine in self._kinds[outer].items()}
            features |= {
                f"{side}_of_topic": self._topical[outer],
                f"{side}_of_unmatched_{role_of(beside)}": 1 - self._framing[outer],
                f"{side}_of_unmatched": 1 - self._framing[outer],
                f"{side}_of_best_match": self._is_best[outer],
                f"{side}_of_like_examples": max((usual[outer] for usual in self._usual), default=0),
                f"{self._language}/cuts_related": float(self._vectors[inner] @ self._vectors[outer]),
            }
        return features

    def _whole_features(self, span: Span) -> Features:
        first, end = span
        inside = self.tokens[first:end]
        names, meant = [token.is_name for token in inside], [at for at in range(*span) if self.tokens[at].has_meaning]
        return {
            "length": math.log(end - first),
            f"{self._language}/width_{min(self._width(span), 9)}": 1,
            "has_name": any(names),
            "all_name": all(names),
            "lacks_name": self._has_name and not any(names),
            "edge_leaves_name": (2 - names[0] - names[-1]) * (any(names) and self._language == "en"),
            "lacks_noun": not any(role_of(token) in ("noun", "thing", "party") for token in inside),
            "lacks_content": not any(token.kind == "content" for token in inside),
            "has_grammar": len(meant) < len(inside),
            "has_space": any(self._follows_space(at) for at in range(first + 1, end)),
            "least_framing": min(self._framing[at] for at in meant),
            "least_topic": min(self._topical[at] for at in meant),
            "takes_coverage": sum(most - max(before[first], after[end]) for most, before, after in self._covered),
        }

    def _may_join(self, at: int) -> bool:
        """Beside a lone character, one that is usually grammar may be half of a word, as in 年会."""
        lone = [len(token.text) == 1 and not token.text.isascii() for token in map(self._token, (at - 1, at, at + 1))]
        return lone[1] and any(lone[1 + step] and self._token(at + step).has_meaning for step in (-1, 1))

    def _follows_space(self, at: int) -> bool:
        """Between Chinese words, where it parts keywords."""
        before, token = self._token(at - 1), self._token(at)
        return not (before.text.isascii() or token.text.isascii()) and before.end < token.start

    def _context_features(self, span: Span, slot: int) -> Features:
        """Whether the span has the neighbours that the slot has, or those of another slot."""
        features: Features = defaultdict(float)
        usual = [max(each[slice(*span)]) for each in self._usual]
        features["like_examples"] = usual[slot]
        features["like_other_examples"] = max(usual[:slot] + usual[slot + 1 :], default=0)
        features["edges_like_examples"] = self._usual[slot][span[0]] + self._usual[slot][span[1] - 1]
        head = self.tokens[span[1] - 1]
        features["ends_as_example"] = any(ending_of(head) == ending_of(each) for each in self._heads[slot])
        features["named_as_example"] = any(head.is_name and each.is_name for each in self._heads[slot])
        features["party_as_example"] = any(
            (head.sense == "party") == (each.sense == "party") for each in self._heads[slot]
        )
        for side, step, edge in (("left", -1, span[0]), ("right", 1, span[1] - 1)):
            beside = neighbour_of(self.tokens, edge, step)
            kind = self._token(beside).kind
            for other, place in enumerate(self._slots):
                whose, wanted = "own" if other == slot else "other", neighbour_of(self._parts, place, step)
                wanted_kind = self._parts[wanted].kind if 0 <= wanted < len(self._parts) else "break"
                features[f"{whose}_{side}_class"] += kind == wanted_kind
                if len(self._slots) > 1 and other == slot:
                    theirs = self._parts[wanted] if 0 <= wanted < len(self._parts) else BREAK
                    features[f"{self._language}/{side}_{cue_of(self._token(beside))}_for_{cue_of(theirs)}"] = 1
                if "break" not in (kind, wanted_kind):
                    features[f"{whose}_{side}_{'word' if self._token(beside).has_meaning else 'grammar'}"] += (
                        self._likeness[beside, wanted]
                    )
        return features

    def _joint_features(self, assignment: Assignment) -> Features:
        frame, coverage = self._frame(assignment), self.coverage(assignment)
        unmatched = [1 - self._framing[at] for at in frame if self.tokens[at].kind == "content"]
        features: Features = defaultdict(float)
        features |= {
            "coverage": sum(coverage) / len(coverage),
            "least_coverage": min(coverage),
            "unmatched": sum(unmatched),
            "most_unmatched": max(unmatched, default=0),
            "names_left": sum(self.tokens[at].is_name and self._framing[at] < 1 for at in frame),
        }
        missing = len(coverage) - sum(coverage)
        features["surplus"], features["deficit"] = max(0, sum(unmatched) - missing), max(0, missing - sum(unmatched))
        for at in frame:
            features[f"unmatched_{role_of(self.tokens[at])}"] += (1 - self._framing[at]) * self.tokens[at].has_meaning
        features["frame_topic"] = sum(self._topical[at] for at in frame)
        features["like_examples"] = sum(
            max(own[slice(*span)]) for own, span in zip(self._usual, assignment, strict=True)
        )
        for (one, first), (other, second) in combinations(zip(self._slots, assignment, strict=True), 2):
            are_peers = are_joined(self._parts[one + 1 : other])
            features["peers_swapped" if are_peers else f"{self._language}/swapped"] += second < first
            between = self.tokens[min(first[1], second[1]) : max(first[0], second[0])]
            features["peers_joined" if are_peers else "others_joined"] += are_joined(between)
            if are_peers:
                features["peers_differ"] += self.tokens[first[1] - 1].is_name != self.tokens[second[1] - 1].is_name
                features["peers_length"] += abs(math.log(self._width(first) / self._width(second)))
                features["peers_end_alike"] += self.tokens[first[1] - 1].key == self.tokens[second[1] - 1].key
        features["adjacent"] = sum(one[1] == other[0] for one, other in pairwise(sorted(assignment)))
        return features

    def _reverses_a_list(self, assignment: Assignment) -> bool:
        """“Tea or coffee” has no roles to tell its members apart, so they fill the slots in their order."""
        pairs = (self.tokens[second[1] : first[0]] for first, second in combinations(assignment, 2) if second < first)
        return any(are_joined(between) and not any(word.text in COMPARATIVE for word in between) for between in pairs)

    def _frame(self, assignment: Assignment) -> list[int]:
        return [at for at in range(len(self.tokens)) if not any(first <= at < end for first, end in assignment)]

    def _token(self, at: int) -> Token:
        return self.tokens[at] if 0 <= at < len(self.tokens) else BREAK

    def _characters(self, span: Span) -> tuple[int, int]:
        return self.tokens[span[0]].start, self.tokens[span[1] - 1].end

    def _width(self, span: Span) -> int:
        start, stop = self._characters(span)
        return stop - start if self._language == "zh" else span[1] - span[0]
