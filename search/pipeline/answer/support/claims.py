"""What a model's sentence claims: its words, and the numbers, names and code that its sources must have exactly."""

import re
from dataclasses import dataclass
from decimal import Decimal

from search.text.chinese_words import is_name, tagged_words
from search.text.content_words import content_words
from search.text.language import is_chinese
from search.text.numbers import stated_numbers

_FENCE = re.compile(r"^\s*(?:```|~~~).*", re.MULTILINE)
_MARKUP = re.compile(r"\A\s*(?:\d{1,3}[.)、]|[-*+•>#]+)\s+|(?<=\])\([^\s()]*\)|\*\*|__(?=\W)|(?<!\w)__")
_LABEL = re.compile(r"\A\W*(?:\d{1,3}[.)、]\s+)?\*\*[^*\n]{1,60}(?:\*\*[:：]|[:：]\*\*)")
_NEGATIVE_LABEL = re.compile(rf"(?=[^*]*\*\*No )(?:{_LABEL.pattern})")  # it would seem to deny what follows it
_CONNECTIVE = re.compile(
    r"\A(?:(?:yes|no|however|therefore|thus|so|additionally|furthermore|moreover|also|in addition|in summary|overall"
    r"|for (?:example|instance)|specifically|finally|(?:according to|based on) the(?: \w+){1,3}), "
    r"|(?:this means|note|it(?: is|'s) (?:important to note|worth noting)) that "
    r"|the (?:passage|text|article|document|source)s? (?:also )?(?:states?|mentions?|notes?|says?) that "
    r"|(?:是的|因此|所以|此外|另外|不过|总之|也就是说|根据\w{1,6})，)+",
    re.IGNORECASE,
)
_CODE = re.compile(r"`+([^`]+)`+")
_CODE_WORD = re.compile(r"(?<!\S)--?\w[\w-]*|[A-Za-z_]\w+", re.ASCII)
_IDENTIFIER = re.compile(
    r"(?<![\w-])(?:--?[a-z][\w-]+|\w+(?:[_@/]|\.(?=[a-z]{2}))[\w@/.-]*\w|[a-z]+[A-Z]\w*|[A-Z]+-?\d[\w-]*)", re.ASCII
)
_ORDINARY = re.compile(r"[A-Za-z]+(?:/[A-Za-z]+)+|[\d/]+\w*")  # and/or, 24/7
_LETTERED = re.compile(r"(?<=[a-z] )[B-HJ-Z]\b(?![-.&/]\w)|(?<![A-Za-z\d])[A-Z](?= ?[区栋座楼组类级型号档])", re.ASCII)
_NAME = re.compile(r"(?:(?<=[\w,;] )|(?<=[(一-鿿]))[A-Z][A-Za-z]{2,}\b|\A[A-Z][a-z]{2,}(?= [A-Z][a-z])", re.ASCII)
_SENTENCE_CASE = re.compile(r"[A-Z][a-z]+ [a-z\d]")
_BODY = re.compile(r"..(?:部|处|科|局|办|银行|公司|中心|委员会)\Z|工会")
_QUOTED = re.compile(r"[“《「]([一-鿿]{2,12})[”》」]")
_FIGURE = re.compile(r"\d[\d,.]*(?: ?(?:hundred|thousand|[mb]illion|trillion|[十百千万亿]+))?")
_TO_READER = re.compile(
    r"\b(?:I|me|you|your|let['’]s|here|below|hope|please|consider|worth)\b|[我你您请祝]|建议|不妨|以下|如下|下面", re.I
)
_FILLER = content_words("according based source passage answer mention state provided also yes")


@dataclass(frozen=True)
class Claim:
    text: str  # without its markup and its connectives
    terms: frozenset[str]
    numbers: frozenset[Decimal]
    figures: frozenset[Decimal]  # those of them that are in digits. One in words is often the writer's own count
    names: frozenset[str]  # as written
    identifiers: frozenset[str]  # as written: options, paths, codes, the B of "lot B", and the words of code
    is_code: bool

    @classmethod
    def of(cls, sentence: str) -> "Claim":
        if _FENCE.search(sentence):
            code = _FENCE.sub("", sentence).strip()
            return cls(
                code, content_words(code), stated_numbers(code), frozenset(), frozenset(), frozenset(), is_code=True
            )
        text = _CONNECTIVE.sub("", _MARKUP.sub("", _NEGATIVE_LABEL.sub("", sentence)).strip())
        if text.startswith("|"):
            text = sentence = _row_as_prose(text)
        prose = _CODE.sub(" ", _MARKUP.sub("", _LABEL.sub("", sentence)).strip())  # a label is in title case
        identifiers = {word for code in _CODE.findall(text) for word in _CODE_WORD.findall(code)}
        identifiers |= {word for word in _IDENTIFIER.findall(prose) if not _ORDINARY.fullmatch(word)}
        return cls(
            text.replace("`", ""),
            content_words(text) - _FILLER,
            stated_numbers(text),
            stated_numbers(text) & stated_numbers(" ".join(_FIGURE.findall(text))),
            names_in(prose),
            frozenset(identifiers.union(_LETTERED.findall(prose), _QUOTED.findall(prose))),
            is_code=False,
        )

    @property
    def addresses_reader(self) -> bool:
        return bool(_TO_READER.search(self.text))


def _row_as_prose(row: str) -> str:
    """A cell's capital makes no name."""
    subject, *cells = (cell.strip() for cell in row.strip("| ").split("|"))
    cells = [cell[0].lower() + cell[1:] if _SENTENCE_CASE.match(cell) else cell for cell in cells if cell]
    return f"{subject}：{'；'.join(cells)}" if is_chinese(row) else f"{subject}: {'; '.join(cells)}"


def names_in(prose: str) -> frozenset[str]:
    tagged = (word for word, tag in tagged_words(prose) if word[1:] and (is_name(word, tag) or _BODY.search(word)))
    return frozenset(name for name in (*_NAME.findall(prose), *tagged) if content_words(name) - _FILLER)
