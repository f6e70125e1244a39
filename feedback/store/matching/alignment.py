"""Word alignment: the question's words that match the pattern's are its frame, and the rest can fill slots."""

from collections.abc import Mapping, Sequence

from feedback.schemas.patterns import SLOT, closed_stretch
from feedback.store.matching.likeness import best_matches, resemblance_to, token_vectors, word_likeness
from feedback.store.matching.similarity import Similarity
from feedback.store.matching.tokens import BREAK, Token, pattern_tokens, question_tokens
from search.text.language import is_chinese

Span = tuple[int, int]  # of tokens
Assignment = tuple[Span, ...]  # in the order of the pattern's slots
Features = dict[str, float]
Examples = Sequence[Mapping[str, str]]  # what has filled a pattern's slots before


class Alignment:
    """Of one question with one pattern. Raises Unavailable."""

    def __init__(
        self, question: str, tokens: Sequence[Token], pattern: str, examples: Examples, similarity: Similarity
    ) -> None:
        self.question, self.tokens, self.pattern = question, tokens, pattern
        self.parts = pattern_tokens(pattern)
        self.places = [at for at, part in enumerate(self.parts) if part.kind == "slot"]  # of its slots
        self.language = "zh" if is_chinese(question) else "en"
        self.likeness = word_likeness(tokens, self.parts, similarity)  # by token, then by part of the pattern
        self.meant = [at for at, part in enumerate(self.parts) if part.has_meaning]
        likeness = self.likeness[:, self.meant]
        # For each token: how like it is to any word of the pattern, and to one that has no better match.
        self.framing: list[float] = likeness.max(1, initial=0).tolist()
        self.is_best: list[float] = (likeness * (likeness == likeness.max(0, initial=0))).max(1, initial=0).tolist()
        self.covered = [best_matches(column) for column in likeness.T.tolist()]
        self.has_name = any(token.is_name for token in tokens)
        self.vectors = vectors = token_vectors(tokens, similarity)
        self.kinds = similarity.kinds(vectors)
        # For each token: its cosine with the whole pattern and, by slot, with what has filled that before.
        self.topical: list[float] = (vectors @ similarity.word_vectors([SLOT.sub("", pattern).lower()])[0]).tolist()
        self.examples = {name: [each[name] for each in examples if name in each] for name in self.slot_names}
        self.usual = [resemblance_to(vectors, values, similarity) for values in self.examples.values()]
        self.heads = [
            [head for value in values for head in question_tokens(value)[-1:]] for values in self.examples.values()
        ]

    @property
    def slot_names(self) -> list[str]:
        return [self.parts[at].text for at in self.places]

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
        frame = [self.tokens[at] for at in self.frame(assignment)]
        ours, theirs = (
            [word.text for word in some if word.kind in ("content", "interrogative")] for some in (frame, self.parts)
        )
        return " ".join(ours), " ".join(theirs)

    def coverage(self, assignment: Assignment = ()) -> list[float]:
        """For each of the pattern's own words, how like it the nearest word outside the slots is."""
        wanted = [at for at in self.meant if self.parts[at].kind == "content"] or self.meant
        covered: list[float] = self.likeness[self.frame(assignment)][:, wanted].max(0, initial=0).tolist()
        return covered or [1.0]

    def frame(self, assignment: Assignment) -> list[int]:
        return [at for at in range(len(self.tokens)) if not any(first <= at < end for first, end in assignment)]

    def token(self, at: int) -> Token:
        return self.tokens[at] if 0 <= at < len(self.tokens) else BREAK

    def width(self, span: Span) -> int:
        start, stop = self._characters(span)
        return stop - start if self.language == "zh" else span[1] - span[0]

    def _characters(self, span: Span) -> tuple[int, int]:
        return self.tokens[span[0]].start, self.tokens[span[1] - 1].end
