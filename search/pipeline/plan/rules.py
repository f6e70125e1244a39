"""Conversational query rewriting by rule: the user's words, with the subject filled in from the last turn."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher

from search.core.plan import Plan
from search.core.query_terms import QueryTerms
from search.core.question import Question, Turn
from search.pipeline.answer import summary
from search.pipeline.resources import Resources
from search.text.language import is_chinese
from search.text.names import names, phrases
from search.text.stopwords import CHINESE_QUESTION_WORDS
from search.text.terms import content_terms, query_terms, terms

_PRONOUN = re.compile(
    r"\b(?:[Ii]ts?|[Tt]hey|[Tt]hem|[Tt]heir|[Hh]e|[Hh]im|[Hh]is|[Ss]he|[Hh]er)\b"
    r"|\b[Tt]h(?:is|at|ese|ose)\b(?=\W*$| (?:is|was|are|were|mean|work|happen)\b)"
    r"|(?<![其吉])[他她它][们們]?|[这這那该該][个個些家本部位篇种座]"
)
_PERSON = re.compile(r"he|him|his|she|her", re.IGNORECASE)
_ELLIPSIS = re.compile(
    r"(?:(?:and )?(?:what|how) about|and(?: for| in)?) (?P<english>[^?]+?)\W*"
    r"|那么?(?P<chinese>.+?)呢\W*|(?P<bare>.{1,8})呢\W*",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"\b(?:what|who|when|where|why|how|which|is|are|does|do|did|can)\b|" + "|".join(CHINESE_QUESTION_WORDS[:-1])
)
_MORE = re.compile(
    r"(?:(?:can you |please )?(?:tell me|say|explain|give me) )?"
    r"(?:more(?: details?)?|go on|continue|(?:anything|what) else)"
    r"(?: about (?:it|that|this|them))?(?:,? please)?\W*"
    r"|请?(?:继续|还有[吗呢]|更多|再?(?:详细|多|展开)[说讲一点些]+)\W*",
    re.IGNORECASE,
)
_ENDS_IN_NOUNS = re.compile(r"\b(?:is|are|was|were) (?:the )?(?P<nouns>(?:[\w-]+ ){0,3}[\w-]+(?<!ed)(?<!rn))\W*$")
_NUMBER = re.compile(r"\d[\d.,]*\d|\d")
_FULL_NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)+")
_CHINESE_SUBJECT = re.compile(
    r"(?:请问)?(《[^》]+》|.{2,}?(?=[的是有在于与和为，]|" + "|".join(CHINESE_QUESTION_WORDS) + "))"
)
_NEARLY_BEST = 0.7


@dataclass(frozen=True)
class RulePlanner:
    resources: Resources

    def plan(self, question: Question) -> Plan:
        follows = question.history and not summary.is_request(question.text)
        standalone = self._standalone(question) if follows else question.text
        return Plan.from_texts(standalone, [standalone], summary=summary.is_request(standalone))

    def _standalone(self, question: Question) -> str:
        text, last = question.text, question.history[-1]
        if _MORE.fullmatch(text):
            return last.standalone
        topic = subject(last)
        own = set(query_terms(text))
        if not topic or (set(terms(topic)) <= own and not _ELLIPSIS.fullmatch(text)):
            return text

        def is_title(words: str) -> bool:
            return bool(self.resources.corpus.titled([words], question.filters))

        if filled := _resolve_ellipsis(text, last, topic, is_title) or _resolve_pronoun(text, last, topic):
            return filled
        if not content_terms(text):  # "Why?"
            return f"{text} {last.standalone}"
        return f"{topic} {text}" if not names(text) and self._continues_topic(question, topic) else text

    def _continues_topic(self, question: Question, topic: str) -> bool:
        """With no pronoun to tell, the subject is the same if it comes up in what the new words find."""
        corpus = self.resources.corpus
        scores = corpus.keyword(QueryTerms(corpus, question.text).weights, question.filters, 20)
        likely = [pk for pk, score in scores.items() if score >= _NEARLY_BEST * max(scores.values())]
        wanted = set(terms(topic))
        return any(wanted <= set(terms(passage.indexed)) for passage in corpus.passages(likely))


def subject(turn: Turn) -> str:
    """What a question was about: a name in it, its words that are in a cited title, or its first noun phrase."""
    text = turn.standalone
    if is_chinese(text):
        return _title_overlap(text, turn.titles) or (match[1] if (match := _CHINESE_SUBJECT.match(text)) else "")
    if (match := _ENDS_IN_NOUNS.search(text)) and names(text) and phrases(text)[-1:] == [match["nouns"]]:
        return match["nouns"]  # "When is the Cupertino board meeting?"
    titled = set(terms(" ".join(turn.titles)))
    in_title = phrases(text, lambda word: set(terms(word)) <= titled)
    return next(iter(names(text) or in_title or phrases(text)), "")


def _resolve_ellipsis(text: str, last: Turn, topic: str, is_title: Callable[[str], bool]) -> str:
    """`What about Bergen?` asks the last question again of something else."""
    match = _ELLIPSIS.fullmatch(text)
    if not match or _ASKS.search((new := match[match.lastgroup or 0]).lower()) or _PRONOUN.search(new):
        return ""
    if (number := _NUMBER.search(new)) and (old := _NUMBER.search(last.standalone)) and len(query_terms(new)) < 4:
        return last.standalone.replace(old[0], number[0], 1)
    if is_chinese(last.standalone):  # no capitals mark a name, but a document's title does
        return last.standalone.replace(topic, new, 1) if is_title(new) else f"{topic} {new}"
    known = names(last.standalone)
    if new[0].isupper() and known:
        return last.standalone.replace(known[-1], new, 1)
    return f"{topic} {new}" if known else last.standalone.replace(topic, new, 1)


def _resolve_pronoun(text: str, last: Turn, topic: str) -> str:
    pronoun = _PRONOUN.search(text)
    if not pronoun or names(text[: pronoun.start()]) or len(content_terms(text[: pronoun.start()])) > 4:
        return ""  # it points inside its own question
    if _PERSON.fullmatch(pronoun[0]) and last.standalone.lower().startswith("who"):
        topic = next((name for name in _FULL_NAME.findall(last.answer) if name not in last.standalone), topic)
    owns = "'s" if pronoun[0].lower() in ("its", "their", "his") else ""
    return text[: pronoun.start()] + topic + owns + text[pronoun.end() :]


def _title_overlap(text: str, titles: tuple[str, ...]) -> str:
    """The longest stretch of the text that is also in a title."""
    matches = (SequenceMatcher(None, text, title, autojunk=False).find_longest_match() for title in titles)
    longest = max((text[match.a : match.a + match.size] for match in matches), key=len, default="")
    return longest.strip() if len(longest.strip()) > 1 else ""
