"""Whether a question has the need that a fix was made for: by meaning, and with the words as a veto."""

import re
from dataclasses import dataclass
from functools import cached_property

from search.core.question import Filters
from search.pipeline.answer.answerability import unit_score
from search.pipeline.resources import Resources
from search.pipeline.weights import Instance
from search.text import contrast
from search.text.terms import content_terms, dice

SAME_NEED = 0.6  # the chance from which a fix holds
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
        resources, question = self.resources, self.question
        ours, theirs = set(content_terms(question)), set(content_terms(wording))
        features = {
            "bias": 1,
            "similarity": resources.calibration.similarity(
                float(resources.vector(question) @ resources.vector(wording))
            ),
            "multilingual": resources.encoder().multilingual,
            "shared_terms": dice(ours, theirs),
            # "Sick leave" for "parental leave": so much is the same that what differs is the point.
            "substitution": dice(ours, theirs) if ours - theirs and theirs - ours else 0,
        }
        if not (answer and resources.reranker().reads(question)):
            return Instance("same_need/question", features)
        known, text = theirs.union(content_terms(answer)), f"{wording}\n{answer}"
        to_answer = [resources.similarities(asked, [answer])[0] for asked in (question, wording)]
        read = resources.reranker().scores(question, [text, answer]).tolist()
        features |= {
            "covered": len(ours & known) / max(1, len(ours)),
            "answer_similarity": to_answer[0] - to_answer[1],
            "reranker": unit_score(read[0]),
            "answer_reranker": unit_score(read[1]) - unit_score(resources.reranker().scores(wording, [answer])[0]),
            "wording_reranker": unit_score(resources.reranker().scores(wording, [question])[0]),
        }
        return Instance("same_need/answer", features)

    @cached_property
    def _names(self) -> dict[str, bool]:
        return {}

    def _is_name(self, word: str) -> bool:
        """Whether the documents write it with a capital inside a sentence, and never without."""
        if word not in self._names:
            corpus = self.resources.corpus
            having = corpus.keyword(dict.fromkeys(content_terms(word), 1.0), Filters(), _LOOKED_AT)
            text = "\n".join(passage.text for passage in corpus.passages(list(having)))
            capitalised = re.search(rf"\b[a-z]+,? {word.capitalize()}\b|\bThe {word.capitalize()} [a-z]", text)
            self._names[word] = bool(capitalised) and not re.search(rf"(?<![\w/.@-]){word}(?![\w/@-])", text)
        return self._names[word]
