"""INFO-RAG's examples (Xu et al., 2024): finish a sentence of the collection's own text, from imperfect context."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Literal

from search.core.corpus import Corpus
from search.pipeline.quotes import quotes_in
from search.text.language import is_chinese
from search.text.terms import terms

Task = Literal["extract", "correct", "provide"]

MIX: tuple[Task, ...] = ("extract", "correct", "provide", "correct", "provide")
MASK = "[MASK]"
_WINDOW, _SHORTEST = 5, 6  # sentences, and words of the one to finish
_CORRUPTED, _MASKED, _REPLACED = 0.3, 0.5, 0.4


@dataclass(frozen=True)
class Refinement:
    task: Task
    context: str
    prefix: str
    target: str
    document: int


def make_refinements(corpus: Corpus, count: int) -> list[Refinement]:
    """Always the same ones for the same text."""
    chance, tasks, made = random.Random(0), cycle(MIX), []
    for passage in corpus.passages(corpus.sample(count)):
        sentences = [quote.text for quote in quotes_in(passage) if quote.is_sentence]
        start = chance.randrange(max(1, len(sentences) - _WINDOW + 1))
        window, gap = sentences[start : start + _WINDOW], "" if is_chinese(passage.text) else " "
        words = [
            sentence.split() if gap else [sentence[at : at + 2] for at in range(0, len(sentence), 2)]
            for sentence in window
        ]
        if len(words) < 2 or not (long := [at for at, sentence in enumerate(words) if len(sentence) >= _SHORTEST]):
            continue
        idf = corpus.idf(terms(" ".join(window)))
        rarity = {
            word: max((idf.get(term, 0) for term in terms(word)), default=0) for sentence in words for word in sentence
        }
        chosen, task = chance.choice(long), next(tasks)
        cut = round(len(words[chosen]) * chance.uniform(1 / 3, 2 / 3))
        context = context_for(task, words, chosen, rarity.__getitem__, chance)
        prefix, target = gap.join(words[chosen][:cut]), gap.join(words[chosen][cut:])
        made.append(Refinement(task, gap.join(context), prefix, target, passage.document))
    return made


def context_for(
    task: Task, sentences: Sequence[Sequence[str]], chosen: int, rarity: Callable[[str], float], chance: random.Random
) -> list[str]:
    """Intact, corrupted, or without the sentence. The rarer half of each sentence counts as informative."""
    everything = [word for sentence in sentences for word in sentence]
    if task != "correct":
        return [word for at, sentence in enumerate(sentences) if task == "extract" or at != chosen for word in sentence]
    context = []
    for sentence in sentences:
        informative = sorted(range(len(sentence)), key=lambda at: -rarity(sentence[at]))[: len(sentence) // 2]
        for at, word in enumerate(sentence):
            if at in informative and chance.random() < _CORRUPTED:
                word = chance.choices(
                    (MASK, chance.choice(everything), word), cum_weights=(_MASKED, _MASKED + _REPLACED, 1)
                )[0]
            context.append(word)
    return context
