"""Slot extraction: the words of a question that its edits repeat, and that another question would vary."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from string import ascii_lowercase

from feedback.schemas import patterns
from feedback.schemas.template_spec import MOST_SLOTS
from search.inference.chat.model import ChatModel, Prompt
from search.inference.chat.replies import TEXTS, first_object, line, schema_of
from search.messages import Problem
from search.pipeline.answer.llm.prompts import as_data
from search.text.values import values

Span = tuple[int, int]

_JOINERS = re.compile(r" (?:(?:of|the|de|in|on|for|a) ){0,2}|: ")  # within one name
_SYSTEM = """A question and its searches are to be reused for other questions of the same form. Copy from the question \
the parts that would then change, such as names and subjects. Reply with one JSON object: {"slots": ["...", "..."]}"""


def extract_slots(question: str, texts: Sequence[str], server: ChatModel | None = None) -> tuple[str, list[str]]:
    """The question as a pattern, and the texts with the same slots."""
    question = re.sub("[{}]", "", question)
    texts = [_normalize_names(text, question) for text in texts]
    names = _names(question, texts)
    spans = (server and _slots_by_model(server, question, texts)) or _slots_by_rule(question, texts, names)
    chosen: list[Span] = []
    asked = patterns.Asked(question)
    names = [span for span in names if asked.has_name(*span)]
    for span in spans:
        is_plain = asked.is_phrase(*asked.within(*span)) and _moves_whole(question[slice(*span)], texts)
        takes = span in names or not names or is_plain
        if takes and len(chosen) < MOST_SLOTS and _leaves_a_pattern(question, [*chosen, span]):
            chosen.append(span)
    letters = {
        span: letter.upper() if span in names else letter
        for span, letter in zip(sorted(chosen), ascii_lowercase, strict=False)
    }
    return put_slots(question, texts, letters)


def put_slots(question: str, texts: Sequence[str], letters: Mapping[Span, str]) -> tuple[str, list[str]]:
    """With a slot for each of those spans of the question, there and wherever a text repeats its words."""
    slots = {question[start:end].casefold(): f"{{{letter}}}" for (start, end), letter in letters.items()}
    pattern = question
    for start, end in sorted(letters, reverse=True):
        pattern = f"{pattern[:start]}{{{letters[start, end]}}}{pattern[end:]}"
    finder = re.compile(
        "|".join(patterns.whole_words(text) for text in sorted(slots, key=len, reverse=True)) or "(?!)", re.IGNORECASE
    )
    return pattern, [
        finder.sub(lambda match: slots.get(match[0].casefold(), match[0]), re.sub("[{}]", "", text)) for text in texts
    ]


def _normalize_names(text: str, question: str) -> str:
    """With the question's spelling of its names, so that no variant of one stays behind in the template."""
    for name in (value.text for value in values(question) if value.kind == "name" and value.start):
        keys, own = [word.key for word in patterns.words(name)], patterns.words(text)
        for at in reversed(range(len(own)) if keys and not _count_texts_with(name, [text]) else ()):
            if [word.key for word in own[at : at + len(keys)]] == keys:
                text = text[: own[at].start] + name + text[own[at + len(keys) - 1].end :]
    return text


def _names(question: str, texts: Sequence[str]) -> list[Span]:
    """Neighbours are one name if a text repeats them together."""
    spans: list[Span] = []
    for value in values(question):
        if (
            not value.start
            and value.kind == "name"
            and not _count_texts_with(value.text, texts, cased=" " not in value.text)
        ):
            first, _, rest = value.text.partition(" ")  # any first word has a capital
            if rest:
                spans.append((len(first) + 1, value.end))
            continue
        if (
            spans
            and _JOINERS.fullmatch(question, spans[-1][1], value.start)
            and _count_texts_with(question[spans[-1][0] : value.end], texts)
        ):
            spans[-1] = spans[-1][0], value.end
        else:
            spans.append((value.start, value.end))
    return spans


def _slots_by_rule(question: str, texts: Sequence[str], names: Sequence[Span]) -> list[Span]:
    """Names first. Words that every search repeats, as “price” in a comparison, say what the template is for.

    So do the words of a search to which the author added their own: those would not suit other words.
    If nothing else varies, though, what all the searches repeat is their subject.
    """
    asked, shared = patterns.words(question), []
    free = [None if any(start <= word.start < end for start, end in names) else word.key for word in asked]
    for text in texts:
        keys = [word.key for word in patterns.words(re.sub("#[0-9]+", "", text))]
        if names and any(map(patterns.is_telling, set(keys) - {word.key for word in asked})):
            continue
        matcher = SequenceMatcher(None, free, keys, autojunk=False)
        for first, _, size in matcher.get_matching_blocks():
            telling = [word for word in asked[first : first + size] if patterns.is_telling(word.key)]
            if telling and telling[-1].end - telling[0].start > 1:
                shared.append((telling[0].start, telling[-1].end))
    repeated = [span for span in names if _count_texts_with(question[slice(*span)], texts)]
    varying = (
        [span for span in shared if _count_texts_with(question[slice(*span)], texts) == 1]
        if len(texts) > 1 or not repeated
        else []
    )
    if not (repeated or varying):
        varying = shared
    return [*repeated, *sorted(varying, key=lambda span: span[0] - span[1]), *names]


def _slots_by_model(server: ChatModel, question: str, texts: Sequence[str]) -> list[Span]:
    asked = as_data("\n".join([f"Question: {question}", *(f"Search: {text}" for text in texts)]))
    try:
        reply = server.complete(Prompt(_SYSTEM, asked, 120, schema=schema_of(slots=TEXTS), optional=True))
    except Problem:
        return []
    listed = first_object(reply, {"slots"}).get("slots")
    found = (
        re.search(patterns.whole_words(text), question, re.IGNORECASE)
        for text in map(line, listed if isinstance(listed, list) else ())
        if text
    )
    return [match.span() for match in found if match]


def _moves_whole(words: str, texts: Sequence[str]) -> bool:
    """Whether none of the words would stay behind in the texts, once a slot stood for them."""
    left = patterns.words(re.sub(patterns.whole_words(words), " ", " ".join(texts), flags=re.IGNORECASE))
    return not any(map(patterns.is_telling, {word.key for word in left} & {word.key for word in patterns.words(words)}))


def _leaves_a_pattern(question: str, spans: Sequence[Span]) -> bool:
    """Slots are apart and differ, and two words or more stay."""
    edges = [0, *(edge for span in sorted(spans) for edge in span), len(question)]
    gaps = [patterns.words(question[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    distinct = len({question[start:end].casefold() for start, end in spans}) == len(spans)
    return distinct and all(gaps[1:-1]) and sum(map(len, gaps)) >= 2


def _count_texts_with(words: str, texts: Sequence[str], cased: bool = False) -> int:
    """`cased` leaves out a text's first word, whose capital says nothing."""
    matches = (
        re.search(patterns.whole_words(words), text[1:] if cased else text, 0 if cased else re.IGNORECASE)
        for text in texts
    )
    return sum(map(bool, matches))
