"""Whether a question has the need that a fix was made for: by meaning, and with the words as a veto."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from feedback.fixes.other_lines import another_line_answers
from search.core.corpus import Corpus
from search.core.passage import Passage
from search.core.question import Filters
from search.inference import cache
from search.models import Index
from search.pipeline.answer.answerability import unit_score
from search.pipeline.resources import Resources
from search.pipeline.weights import Instance
from search.table_cache import TableCache
from search.text import contrast
from search.text.chinese_words import tagged_words
from search.text.terms import content_terms, dice

SAME_NEED = 0.85  # the chance from which a fix holds
POSSIBLE_NEED = 0.5  # and from which a verified answer is a closest match, where the documents have no better
_MOST_WORDS = 60  # of a text, that are compared one by one
_PARTICLES = frozenset("的了是在有和我你要能")
_COURTESY = re.compile(
    r"^\W*(?:hi|hey|hello(?=\s*[,!])|[你您]好(?=[，！, ]))\b\W*|\W*\b(?:please|pls|plz|thanks|thank you|thx|谢谢)\b",
    re.IGNORECASE,
)
_LOOKED_AT = 3  # passages, to see how the documents write a word, or whether one has all of a question's
_COMPARED = 8  # nearest passages, among which rivals are looked for
_FEWEST_TERMS = 3  # of a question, for a passage that has them all to mean something
_WORTH_READING = 0.1  # the chance, by resemblance, that earns a close reading
_MOST_RAISED = 2.5  # times, by that reading. It is easily fooled by questions that have little in common
_CONTRADICTED, _SAME_FRAME, _ANOTHER_NEED = 0.99, 0.5, 0.05
_NO_SYNONYM = 1 / 3  # the chance, by resemblance, below which a swapped word must pass as meaning the same
_LEAST_LOG = -7.0
_known_names = TableCache[tuple[object, str], bool](Index, capacity=50_000)


@dataclass(frozen=True)
class Need:
    """A question's. Its methods raise Unavailable while the encoder's server is down."""

    resources: Resources
    question: str
    _resemblances: dict[tuple[str, str], Instance] = field(default_factory=dict, init=False)
    _readings: dict[tuple[str, str, tuple[int, ...]], Instance | None] = field(default_factory=dict, init=False)
    _names: dict[str, bool] = field(default_factory=dict, init=False)

    def contrasts_with(self, wording: str) -> bool:
        return contrast.opposed(self.question, wording, self._is_name)

    def differs_in_scope(self, wording: str, answer: str) -> bool:
        """Whether it names something that the fix does not speak of, or leaves out what the fix is limited to."""
        is_narrower = contrast.narrower(self.question, f"{wording}\n{answer}", self._is_name)
        return is_narrower or contrast.narrower(wording, self.question, self._is_name)

    def is_met_elsewhere(self, wording: str, answer: str) -> bool:
        """Whether it adds a word that the fix lacks, and some passage has that word with all its others."""
        if not answer or len(self._terms) < _FEWEST_TERMS:
            return False
        return not self._terms <= set(content_terms(f"{wording}\n{answer}")) and self._has_literal_match

    def names_another_subject(self, wording: str, answer: str, cited: Sequence[Passage]) -> bool:
        """Whether it adds a word that the fix lacks and that heads the nearest section, as “sick” may."""
        if not (answer and self._nearest):
            return False
        headings = (passage.heading for passage in cited)
        known = content_terms("\n".join([wording, self.resources.expand(wording), answer, *headings]))
        heading = {term for term in content_terms(self._nearest[0].heading) if len(term) > 1}  # no lone characters
        return bool((self._terms & heading).difference(known))

    def asks_for_another_line(self, wording: str, answer: str, cited: Sequence[Passage]) -> bool:
        """Whether the fix's own section answers it elsewhere, as with leave that “carries over”."""
        if not (answer and cited):
            return False
        beside = (passage for passage in self._nearest[:_LOOKED_AT] if _is_in_section(passage, cited))
        section = {passage.id: passage for passage in (*cited, *beside)}
        question, wording = self._as_compared(wording)
        return another_line_answers(self.resources.reranker(), question, wording, answer, list(section.values()))

    def rules_out(self, wording: str, answer: str, cited: Sequence[Passage] = ()) -> bool:
        return (
            self.contrasts_with(wording)
            or self.differs_in_scope(wording, answer)
            or self.is_met_elsewhere(wording, answer)
            or self.names_another_subject(wording, answer, cited)
            or self.asks_for_another_line(wording, answer, cited)
        )

    def chance(self, wording: str, answer: str = "", cited: Sequence[Passage] = ()) -> float:
        """That a fix which was made for the wording, and gives that answer, is right for the question."""
        at_a_glance = self.resemblance(wording)
        if at_a_glance.probability < _WORTH_READING or self.rules_out(wording, answer, cited):
            return 0.0
        return combined_chance(at_a_glance, self.close_reading(wording, answer, cited))

    def could_reach(self, chance: float, wording: str) -> bool:
        """Whether the best close reading would give that chance. This is quick, and a reading is not."""
        return _MOST_RAISED * self.resemblance(wording).probability >= chance

    def only_looks_like(self, wording: str, answer: str, cited: Sequence[Passage]) -> bool:
        """Whether a close reading finds a contradiction, or the same frame around another thing."""
        if not (reading := self.close_reading(wording, answer, cited)):
            return False
        features = reading.features
        if _swaps_one_word(*self._as_compared(wording)) and self.resemblance(wording).probability < _NO_SYNONYM:
            return min(features["equivalent"], reading.probability) < _ANOTHER_NEED
        differs = features["substitution"] >= _SAME_FRAME or features["contradicts"] > _CONTRADICTED
        return differs and reading.probability < _ANOTHER_NEED

    def close_reading(self, wording: str, answer: str = "", cited: Sequence[Passage] = ()) -> Instance | None:
        """Whether each question entails the other, and whether the answer suits both. None without the model."""
        key = wording, answer, tuple(passage.id for passage in cited)
        if key not in self._readings:
            self._readings[key] = self._close_reading(wording, answer, cited)
        return self._readings[key]

    def _close_reading(self, wording: str, answer: str, cited: Sequence[Passage]) -> Instance | None:
        resources = self.resources
        if not ((model := resources.entailment()) and model.reads(self.question)):
            return None
        features = dict(self.resemblance(wording, answer).features)
        question, wording = self._as_compared(wording)
        forward, backward = cache.inferences(model, [(question, wording), (wording, question)])
        features |= {
            "entails": math.exp(forward.entailment),
            "entailed": math.exp(backward.entailment),
            "equivalent": math.exp(min(forward.entailment, backward.entailment)),
            "log_entails": max(forward.entailment, _LEAST_LOG),
            "log_entailed": max(backward.entailment, _LEAST_LOG),
            "contradicts": math.exp(max(forward.contradiction, backward.contradiction)),
        }
        if not (answer and resources.reranker().reads(question)):
            return Instance("same_need/question", features)
        reranker, both = resources.reranker(), f"{wording}\n{answer}"
        to_answer = [resources.similarities(asked, [answer])[0] for asked in (question, wording)]
        features |= {
            "answer_similarity": to_answer[0] - to_answer[1],
            "reranker": unit_score(reranker.scores(question, [both])[0]),
            "wording_reranker": unit_score(reranker.scores(wording, [question])[0]),
        }
        return Instance("same_need/answer", features | self._rivalry(question, wording, answer, cited))

    def _rivalry(self, question: str, wording: str, answer: str, cited: Sequence[Passage]) -> dict[str, float]:
        """How much better the documents' other sections suit the question than they suit the fix's wording."""
        resources = self.resources
        rivals = [passage.indexed for passage in self._nearest if not _is_in_section(passage, cited)][:_LOOKED_AT]
        to_question, to_wording = (
            np.array([unit_score(logit) for logit in resources.reranker().scores(asked, [answer, *rivals])])
            for asked in (question, wording)
        )
        # A rival leads for the wording too, or the fix would not have been needed. Only a longer lead counts.
        lead, known_lead = (max(0, scores[1:].max(initial=0) - scores[0]) for scores in (to_question, to_wording))
        return {"rival_gain": (to_question - to_wording)[1:].max(initial=0), "rival_lead": max(0, lead - known_lead)}

    def resemblance(self, wording: str, answer: str = "") -> Instance:
        """By vectors and words alone, which is quick."""
        if (wording, answer) not in self._resemblances:
            self._resemblances[wording, answer] = self._resemblance(wording, answer)
        return self._resemblances[wording, answer]

    def _resemblance(self, wording: str, answer: str) -> Instance:
        resources = self.resources
        question, wording = self._as_compared(wording)
        ours, theirs = set(content_terms(question)), set(content_terms(wording))
        answering = set(content_terms(answer))
        in_both = " ".join(word for word in _content_words(wording) if answering.issuperset(content_terms(word)))
        cosine = float(resources.vector(question) @ resources.vector(wording))
        farthest_new = self._farthest_word(question, f"{wording}\n{answer}")
        features = {
            "bias": 1,
            "similarity": resources.calibration.similarity(cosine),
            "multilingual": resources.encoder().multilingual,
            # "Sick leave" for "parental leave": so much is the same that what differs is the point.
            "substitution": dice(ours, theirs) if ours - theirs and theirs - ours else 0,
            "new_word": dice(ours, theirs) * farthest_new,
            # "Get paid overtime" for "get paid", or the other way round.
            "added_word": farthest_new if ours > theirs else 0,
            "dropped_word": self._farthest_word(wording, question) if ours < theirs else 0,
            "dropped_answer_word": len(ours & theirs) / max(len(ours), 1) * self._farthest_word(in_both, question),
            "asks_for_more": contrast.asks_for_more(question, wording),
        }
        return Instance("same_need/resemblance", features)

    @cached_property
    def _nearest(self) -> Sequence[Passage]:
        resources = self.resources
        vector = resources.vector(resources.expand(_without_courtesies(self.question)))
        return resources.corpus.passages(list(resources.corpus.nearest(vector, Filters(), _COMPARED)))

    def _as_compared(self, wording: str) -> tuple[str, str]:
        expand = self.resources.expand
        return expand(_without_courtesies(self.question)), expand(_without_courtesies(wording))

    def _farthest_word(self, text: str, other: str) -> float:
        """How far one of the text's words is from all of the other's, at most. A synonym is near."""
        known, theirs = set(content_terms(other)), _content_words(other)
        new = [word for word in _content_words(text) if not known.issuperset(content_terms(word))]
        if not (new and theirs):
            return 0.0
        ours, others = (np.array(cache.text_vectors(self.resources.encoder(), some)) for some in (new, theirs))
        return 1 - self.resources.calibration.similarity(float((ours @ others.T).max(1).min()))

    @cached_property
    def _terms(self) -> set[str]:
        return set(content_terms(_without_courtesies(self.question)))

    @cached_property
    def _has_literal_match(self) -> bool:
        corpus, asked = self.resources.corpus, self._terms
        best = corpus.passages(list(corpus.keyword(corpus.idf(sorted(asked)), Filters(), _LOOKED_AT)))
        return any(asked <= set(content_terms(passage.indexed)) for passage in best)

    def _is_name(self, word: str) -> bool:
        if word not in self._names:
            key, read = (self.resources.cache_key, word), partial(_is_written_as_name, self.resources.corpus, word)
            self._names[word] = _known_names.get(key, read) if self.resources.cache_key else read()
        return self._names[word]


def _is_in_section(passage: Passage, cited: Sequence[Passage]) -> bool:
    return any((passage.document, passage.heading) == (one.document, one.heading) for one in cited)


def _is_written_as_name(corpus: Corpus, word: str) -> bool:
    """Whether the documents write it as a name, as in “the Oslo office”, and never in lower case."""
    having = corpus.keyword(dict.fromkeys(content_terms(word), 1.0), Filters(), _LOOKED_AT)
    text = "\n".join(passage.text for passage in corpus.passages(list(having)))
    capitalised = re.search(rf"\b(?:in|at|from|for|of|[Tt]he) {word.capitalize()}\b(?! [A-Z])", text)
    return bool(capitalised) and not re.search(rf"(?<![\w/.@-]){word}(?![\w/@-])", text)


def combined_chance(at_a_glance: Instance, reading: Instance | None) -> float:
    if not reading:
        return min(at_a_glance.probability, POSSIBLE_NEED)
    # With no answer to check them against, two questions must entail each other for the reading to raise their chance.
    backing = 1.0 if reading.model == "same_need/answer" else reading.features["equivalent"]
    return min(reading.probability, (1 + (_MOST_RAISED - 1) * backing) * at_a_glance.probability)


def _without_courtesies(question: str) -> str:
    return _COURTESY.sub("", question) or question


def _swaps_one_word(text: str, other: str) -> bool:
    ours, theirs = _words(text), _words(other)
    return len(ours) == len(theirs) and sum(one != two for one, two in zip(ours, theirs, strict=True)) == 1


def _words(text: str) -> list[str]:
    words = [word for word, _ in tagged_words(text)] or re.findall(r"\w\w+", text)
    return [word.lower() for word in words]


def _content_words(text: str) -> list[str]:
    distinct = dict.fromkeys(word for word in _words(text) if word not in _PARTICLES and content_terms(word))
    return list(distinct)[:_MOST_WORDS]
