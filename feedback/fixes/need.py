"""Whether a question has the need that a fix was made for: by meaning, and with the words as a veto."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from search.core.question import Filters
from search.inference import cache
from search.pipeline.answer.answerability import unit_score
from search.pipeline.resources import Resources
from search.pipeline.weights import Instance
from search.text import contrast
from search.text.chinese_words import tagged_words
from search.text.terms import content_terms, dice

SAME_NEED = 0.65  # the chance from which a fix holds
_MOST_WORDS = 60  # of a text, that are compared one by one
_PARTICLES = frozenset("的了是在有和我你要能")
_LOOKED_AT = 3  # passages, to see how the documents write a word


@dataclass(frozen=True)
class Need:
    """A question's. Its methods raise Unavailable while the encoder's server is down."""

    resources: Resources
    question: str

    def contrasts_with(self, wording: str) -> bool:
        return contrast.opposed(self.question, wording, self._is_name)

    def differs_in_scope(self, wording: str, answer: str) -> bool:
        """Whether it names something that the fix does not speak of, or leaves out what the fix is limited to."""
        is_narrower = contrast.narrower(self.question, f"{wording}\n{answer}", self._is_name)
        return is_narrower or contrast.narrower(wording, self.question, self._is_name)

    def same_as(self, wording: str, answer: str = "") -> Instance:
        """With the answer that the wording got, it also asks whether that suits the question as well."""
        resources = self.resources
        question, wording = resources.expand(self.question), resources.expand(wording)
        ours, theirs = set(content_terms(question)), set(content_terms(wording))
        cosine = float(resources.vector(question) @ resources.vector(wording))
        features = {
            "bias": 1,
            "similarity": resources.calibration.similarity(cosine),
            "multilingual": resources.encoder().multilingual,
            # "Sick leave" for "parental leave": so much is the same that what differs is the point.
            "substitution": dice(ours, theirs) if ours - theirs and theirs - ours else 0,
            **self._alignment("added", question, wording),
            **self._alignment("dropped", wording, question),
        }
        if not (answer and resources.reranker().reads(question)):
            return Instance("same_need/question", features)
        reranker, both = resources.reranker(), f"{wording}\n{answer}"
        to_answer = [resources.similarities(asked, [answer])[0] for asked in (question, wording)]
        features |= {
            "answer_similarity": to_answer[0] - to_answer[1],
            "reranker": unit_score(reranker.scores(question, [both])[0]),
            "wording_reranker": unit_score(reranker.scores(wording, [question])[0]),
            **self._alignment("unanswered", question, both),
        }
        return Instance("same_need/answer", features)

    def _alignment(self, name: str, text: str, other: str) -> dict[str, float]:
        """How far the text's words that the other lacks are from the nearest that it has: a synonym is near."""
        known, words, theirs = set(content_terms(other)), _content_words(text), _content_words(other)
        new = [word for word in words if not known.issuperset(content_terms(word))]
        if not (new and theirs):
            return {}
        ours, others = (np.array(cache.text_vectors(self.resources.encoder(), some)) for some in (new, theirs))
        distances = [1 - self.resources.calibration.similarity(float(cosine)) for cosine in (ours @ others.T).max(1)]
        return {f"{name}_any": 1, f"{name}_farthest": max(distances)}

    @cached_property
    def _names(self) -> dict[str, bool]:
        return {}

    def _is_name(self, word: str) -> bool:
        """Whether the documents write it as a name, as in “the Oslo office”, and never in lower case."""
        if word not in self._names:
            corpus = self.resources.corpus
            having = corpus.keyword(dict.fromkeys(content_terms(word), 1.0), Filters(), _LOOKED_AT)
            text = "\n".join(passage.text for passage in corpus.passages(list(having)))
            capitalised = re.search(rf"\b(?:in|at|from|for|of|[Tt]he) {word.capitalize()}\b(?! [A-Z])", text)
            self._names[word] = bool(capitalised) and not re.search(rf"(?<![\w/.@-]){word}(?![\w/@-])", text)
        return self._names[word]


def _content_words(text: str) -> list[str]:
    words = [word for word, _ in tagged_words(text)] or re.findall(r"\w\w+", text)
    distinct = dict.fromkeys(word.lower() for word in words if word not in _PARTICLES and content_terms(word))
    return list(distinct)[:_MOST_WORDS]
