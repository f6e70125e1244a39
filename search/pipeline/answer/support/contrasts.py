"""A claim's nearest rivals: the same sentence with its source's other name or figure, or without its negation.

An entailment model hardly notices one wrong word in a long sentence, but it does prefer the sentence that is right.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from search.pipeline.answer.support.claims import Claim, names_in
from search.pipeline.answer.support.premises import Line
from search.text.content_words import content_words
from search.text.language import is_chinese
from search.text.numbers import number_spans, offered_numbers

_BESIDE = 16  # characters on each side of a value, that say what it is a value of
_NEGATION = re.compile(
    r"(?P<can>\bcan(?:not|['’]t)\b)|(?P<will>\bwon['’]t\b)|\b(?:do|does|did)(?: not|n['’]t) "
    r"|(?:\A|(?<! or) )(?:not|never)\b(?! only)|n['’]t\b|(?P<some>\bno\b(?![.,]| longer| matter))"
    r"|(?P<able>无法|不得|不准|禁止|严禁|请勿|谢绝)|(?P<need>无[需须]|不用|不必)|(?P<have>没有|无(?![论线限人数锡疑障菌]))"
    r"|[不没未](?![仅但过少同久断错来论到])|免(?=[收交缴])",
    re.IGNORECASE,
)
_AFFIRMED = {"can": "can", "will": "will", "some": "some", "able": "可以", "need": "需要", "have": "有"}
# These say no in other words, so a claim's negation is nothing new beside them.
_IMPLICIT = re.compile(
    r"\b(?:without|none|nothing|nobody|neither|nor|free|exempt|unable|ineligible|unpaid|unknown|prohibit\w*|forbid\w*"
    r"|ban(?:s|ned)?|refus\w+|den(?:y|ies|ied)|exclud\w+|only|except|unless)\b|[免禁拒仅只]|除外|暂[停缓]|取消",
    re.IGNORECASE,
)
_VERB = re.compile(r"\b(?:is|are|was|were|can|will|must|may|should|does|do|did)\b|(?=可以?|需要?|能|会|允许)")
_FRAGMENT = 3  # terms, up to which a clause says too little by itself
_CLAUSE = re.compile(r"[;:.] |[，；：。]|,? (?:but|while|whereas|although|so) |, (?:and|where|which) ")
_NEGATED_CLAUSE = re.compile(rf"(?:{_NEGATION.pattern})[^,;.，；。]*", re.IGNORECASE)
_CODE = re.compile(r"`([^`]+)`|[“《「]([^”》」]{1,12})[”》」]")


class Rival(NamedTuple):
    fault: str
    own: str  # the claim, or its clause
    other: str


class _Value(NamedTuple):
    text: str
    start: int
    line: str

    @property
    def before(self) -> frozenset[str]:
        return content_words(self.line[max(0, self.start - 2 * _BESIDE) : self.start])

    @property
    def after(self) -> str:
        return self.line[self.start + len(self.text) :][:_BESIDE]

    @property
    def unit(self) -> str:
        return self.after.strip().removeprefix("个")[: 3 if self.after.isascii() else 1].casefold()


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def implies_negation(text: str) -> bool:
    return is_negated(text) or bool(_IMPLICIT.search(text))


def rivals(claim: Claim, lines: Sequence[Line]) -> Iterator[Rival]:
    """The likeliest of each kind, if it has one."""
    texts = [line.text for line in lines]
    others = [value for text in texts for value in _numbers(text)]
    pairs = [(a, b) for a in _numbers(claim.text) for b in others if offered_numbers(a.text) != offered_numbers(b.text)]
    if pairs := [(own, other) for own, other in pairs if own.unit == other.unit or _is_new(other, claim)]:
        yield Rival("number", claim.text, _with_likeliest(pairs, others, texts[0]))
    others = [value for text in texts for value in _names(text, Claim.of(text))]
    owned = _names(claim.text, claim)
    if pairs := [(own, other) for own in owned for other in others if other.text not in claim.text]:
        yield Rival("name", claim.text, _with_likeliest(pairs, others, texts[0]))
    if rival := _affirmed(claim) or _denied(claim, texts):
        yield rival


def _affirmed(claim: Claim) -> Rival | None:
    for clause in _CLAUSE.split(claim.text):
        if negation := _NEGATION.search(clause):
            affirmed = _AFFIRMED.get(negation.lastgroup or "", "")
            own = clause if len(content_words(clause)) > _FRAGMENT else claim.text
            start = own.index(clause)
            return Rival("negation", own, own[: start + negation.start()] + affirmed + own[start + negation.end() :])
    return None


def _denied(claim: Claim, texts: Sequence[str]) -> Rival | None:
    """The claim with a negation in the clause whose words the source denies."""
    for clause in _CLAUSE.split(claim.text):
        if any(denies(text, clause) for text in texts) and (verb := _VERB.search(clause)):
            own = clause if len(content_words(clause)) > _FRAGMENT else claim.text
            at = own.index(clause) + verb.end()
            return Rival("negation", own, own[:at] + ("不" if is_chinese(clause) else " not") + own[at:])
    return None


def denies(text: str, other: str) -> bool:
    """Whether it negates a word that the other text uses, in a clause with no negation."""
    affirmed = content_words(" ".join(clause for clause in _CLAUSE.split(other) if not is_negated(clause)))
    following = (text[negation.end() :][: 3 if is_chinese(text) else _BESIDE] for negation in _NEGATION.finditer(text))
    denied = content_words(" ".join(_CLAUSE.split(words)[0] for words in following))
    return any(term[1:] for term in denied & affirmed - content_words(_NEGATED_CLAUSE.sub(" ", text)))


def has_other_unit(claim: Claim, text: str) -> bool:
    """Whether it says 25 days, where the text has other numbers of days but not that one."""
    stated = _numbers(text)
    for own in _numbers(claim.text):
        alike = [offered_numbers(other.text) for other in stated if other.unit == own.unit]
        if alike and (own.unit.isalpha() or own.unit[:1] == "%") and offered_numbers(own.text) not in alike:
            return True
    return False


def _is_new(number: _Value, claim: Claim) -> bool:
    return offered_numbers(number.text).isdisjoint(claim.numbers)


def _with_likeliest(pairs: Sequence[tuple[_Value, _Value]], in_lines: Sequence[_Value], best: str) -> str:
    """The swap by which the claim's value gains most in the words that it shares with the source around it."""

    def fit(own: _Value, other: _Value) -> float:
        around = len((own.before | content_words(own.after)) & (other.before | content_words(other.after)))
        return around + 2 * (own.unit == other.unit) + (other.line == best)

    def gain(pair: tuple[_Value, _Value]) -> float:
        own, other = pair
        numbers = offered_numbers(own.text)
        same = (one for one in in_lines if one.text == own.text or (numbers and offered_numbers(one.text) == numbers))
        return fit(own, other) - max((fit(own, one) for one in same), default=-2)

    own, other = max(pairs, key=gain)
    return own.line[: own.start] + other.text + own.line[own.start + len(own.text) :]


def _numbers(text: str) -> list[_Value]:
    return [_Value(text[start:end], start, text) for start, end in number_spans(text)]


def _names(text: str, claim: Claim) -> list[_Value]:
    """Adjacent words make one name."""
    marked = (code or quoted for code, quoted in _CODE.findall(text))
    words = sorted({*names_in(text), *claim.names, *claim.identifiers, *marked}, key=lambda word: (-len(word), word))
    one = "|".join(rf"(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])" for word in words)
    found = re.finditer(rf"(?:{one})(?: (?:{one}))*", text) if words else ()
    return [_Value(name[0], name.start(), text) for name in found]
