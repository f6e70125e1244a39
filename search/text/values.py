"""Entity extraction: a text's numbers, dates and names, and a question's expected answer type."""

import re
from dataclasses import dataclass
from typing import Literal

from search.text.language import HAN, UNSPACED
from search.text.stopwords import CHINESE_QUESTION_WORDS, ENGLISH

Kind = Literal["number", "date", "name"]

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
    r"|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DAY, _YEAR = r"\d{1,2}(?:st|nd|rd|th)?\b", r"(?:1\d|20)\d\d(?![.,]?\d)"
_LETTER = rf"[^\W_{UNSPACED}]"
_CAPITALISED = rf"[A-ZÀ-ÖØ-ÞĀ-ſ]{_LETTER}{{0,30}}(?:[-.&’'](?!s\b){_LETTER}{{1,30}}){{0,4}}(?:(?<=\b[A-Z])\.)?"
_VALUE = re.compile(
    rf"(?<![^\W{UNSPACED}])(?:(?P<date>{_MONTH} {_DAY}(?:,? {_YEAR})?|{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?"
    rf"|{_MONTH},? {_YEAR}|\d{{4}}[-/]\d\d?[-/]\d\d?|\d{{4}} ?年(?: ?\d\d? ?月(?: ?\d\d? ?[日号])?)?|\d\d?月\d\d?[日号]"
    rf"|(?<![$€£¥]){_YEAR}(?![a-zA-Z%{HAN}]))"
    r"|(?P<number>[$€£¥]?\d{1,30}(?:[.,:]\d{1,30}){0,6}(?: ?(?:%|[万亿千]+|(?:thousand|[mb]illion|trillion)\b))?)"
    r"|(?<![第每])(?P<numeral>(?:[二两三四五六七八九十]|一(?=[十百千万]))[零一二三四五六七八九十百千万]{0,8})"
    r"(?=[天年个人元名次米周岁]|小时|分钟)"
    rf"|(?P<name>{_CAPITALISED}(?: (?!{_MONTH} \d){_CAPITALISED}){{0,7}}))"
    r"|[《“「](?P<quoted>[^《》“”「」\n]{2,20})[》”」]"
)
_CALENDAR = re.compile(rf"{_MONTH}|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")
_OPENS = re.compile(r"(?:\A|[.!?…]\W{1,3}|\n\W{0,3})\Z")
_ASKS: dict[Kind, re.Pattern[str]] = {
    "date": re.compile(
        r"\A\W*when\b|\bwhen\W*\Z|\bwhen (?:is|was|were|did|does|do|will)\b|\b(?:what|which) (?:year|date|day|month)\b"
        r"|\b(?:date|deadline)\b|什么时[候间]|何时|哪一?[年天]|几月|日期|时间\W*\Z",
        re.IGNORECASE,
    ),
    "number": re.compile(
        r"\bhow (?:many|much|long|old|far|tall|high|big|large|often|fast|deep|heavy)\b"
        r"|\b(?:price|cost|revenue|percent(?:age)?|number of|amount|population|rate|limit|fee)\b"
        r"|多少|几[个人名位天年次家项]|多[长大高久远重]|价格|售价|数量|人数|金额|[收入额率量数值]\W*\Z",
        re.IGNORECASE,
    ),
    "name": re.compile(
        r"\b(?:who|whom|whose|where|which|name|location|winner)\b|谁|哪|何人|何处|叫什么|名字|名称|地点", re.IGNORECASE
    ),
}
_QUESTION = re.compile(
    r"[?？]|\b(?:what|how)\b|(?:\A\W*|\b(?:in|by|of|to|for|from) )(?:who|whom|whose|which|when|where|why)\b|"
    + "|".join(CHINESE_QUESTION_WORDS),
    re.IGNORECASE,
)
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")


@dataclass(frozen=True)
class Value:
    kind: Kind
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def values(text: str) -> list[Value]:
    """In order. Names are those that capitals or title marks show, so most Chinese ones are missed."""
    extracted = []
    for match in _VALUE.finditer(text):
        group = match.lastgroup or ""
        words, start = match[group].split(" "), match.start(group)
        if group == "name":
            opens = bool(_OPENS.search(text, max(0, start - 4), start))
            if opens and len(words) == 1 and words[0].istitle() and start:
                continue  # any word has a capital there
            while words and words[0].lower() in ENGLISH and not words[0][1:].isupper():
                start += len(words.pop(0)) + 1
            if not words or _CALENDAR.fullmatch(" ".join(words)):
                continue
        extracted.append(
            Value(
                "date" if group == "date" else "number" if group.startswith("num") else "name", " ".join(words), start
            )
        )
    return extracted


def expected_answer_type(question: str) -> Kind | None:
    return next((kind for kind, pattern in _ASKS.items() if pattern.search(question)), None)


def is_question(text: str) -> bool:
    """Whether it is put as a question, and not as keywords or a claim."""
    return bool(_QUESTION.search(text))


def fold_text(text: str) -> str:
    """Words and Chinese characters in lower case, each between spaces, so that `in` finds whole phrases."""
    return f" {' '.join(_TOKEN.findall(text.casefold()))} "
