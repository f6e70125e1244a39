"""Answer filter: which of a model's streamed sentences the reader gets, and when."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from search.core.answer import UNSUPPORTED, Draft, Sentence
from search.inference.chat.failures import OutOfTokens
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.pipeline.answer.llm.abstention import SENTINEL, declines, strip_sentinel
from search.pipeline.answer.llm.splitter import Piece, Splitter
from search.pipeline.answer.support.attribution import Attributor, Verdict
from search.text.content_words import content_words
from search.text.language import UNSPACED
from search.text.sentences import possible_ends

MAX_REPLY = 12_000  # characters, for a server that ignores the token limit
LOOP = 3  # repeats that make a loop
PHRASE = 12  # words that do not recur within a sound sentence
SHORTEST = 3  # words on each side of a stop that may be an abbreviation's, for it to be doubted

_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]{{1,16}}")
_BULLET = re.compile(r"\A(?:\d{1,3}[.)、]|[-*+])\s+")
_BLOCK = re.compile(r"\d{1,3}[.)、]\s|[-*+]\s|[|#]|```|~~~")
_RULE = re.compile(r"[-|:*_= ]{3,}")
_FRAMING = re.compile(r"#.*|.*[:：][*_]*|[-|:*_= ]+|(?:\d{1,3}\. |[-*] )?\*\*[^*.。\d]{1,30}[.。]?\*\*")
_SOURCE_LIST = re.compile(
    r"\W*(?:sources?|references?|citations?|(?:资料)?来源|参考(?:资料|文献|来源)?|引用)\W*", re.IGNORECASE
)
_LABEL = re.compile(r"\A(?:\*\*)?(?:answer|答案?|回答)[:：](?:\*\*)?\s*", re.IGNORECASE)


class AnswerFilter:
    """Nothing is released before a supported sentence, so an abstention or a baseless answer shows no sentence."""

    def __init__(self, attributor: Attributor, titles: Sequence[str], drops: bool = False) -> None:
        self._drops = drops
        self._attributor = attributor
        self._titles = content_words(" ".join(titles))
        self._splitter = Splitter()
        self._length = 0
        self._seen: set[tuple[str, ...]] = set()
        self._repeats: list[Piece] = []
        self._held: list[Sentence] = []
        self._gap = ""  # the widest before any sentence dropped since the last one kept
        self._draft = ""
        self._supported = self._uncited = self._declined = self._abstained = self._in_source_list = False
        self._looped = self._in_table = False

    @property
    def stopped(self) -> bool:
        """Whether more of the reply would be of no use."""
        return self._looped or self._length > MAX_REPLY

    def feed(self, text: str) -> Iterator[Sentence | Draft]:
        room = max(0, MAX_REPLY - self._length)
        self._length += len(text)
        for piece in self._splitter.feed(text[:room]):
            yield from self._consider(piece)
        pending = self._splitter.draft()
        if self._looped or self._abstained or _is_degenerate(pending.prose):
            self._looped = self._looped or (not self._abstained and _is_degenerate(pending.prose[: -2 * PHRASE]))
            return
        written = "".join(sentence.gap + sentence.text for sentence in self._held) + pending.gap + pending.text
        if (draft := _LABEL.sub("", strip_sentinel(written).strip())) and draft != self._draft:
            self._draft = draft
            yield Draft(draft)

    def close(self, out_of_tokens: bool) -> Iterator[Sentence | Message]:
        out_of_tokens = out_of_tokens or self._length > MAX_REPLY
        for piece in self._splitter.close():
            if piece.ended or not out_of_tokens or _is_degenerate(piece.prose):
                yield from self._consider(piece)
        if not self._supported:
            if self._declined:
                return
            if out_of_tokens and not self._held and not self._looped:
                raise OutOfTokens
            raise Problem(
                _("The passages found do not support the language model's answer. A larger model may do better.")
            )
        if self._uncited and self._drops:
            yield Message(_("Sentences that no passage supports were left out."))
        elif self._uncited:
            yield UNSUPPORTED
        if self._looped:
            yield Message(_("The language model began to repeat itself, and was stopped."))
        elif out_of_tokens:
            yield Message(_("The language model reached its token limit, so the answer may be incomplete."))

    def _consider(self, piece: Piece) -> Iterator[Sentence]:
        if self._looped or self._abstained:
            return
        words = tuple(_WORD.findall(_BULLET.sub("", piece.text).casefold()))
        if _is_degenerate(piece.prose):
            self._looped = True
        elif words in self._seen:
            self._repeats.append(piece)
            self._looped = len(self._repeats) >= LOOP
        else:
            if words:
                self._seen.add(words)
            # A list or a table may fairly say the same thing in two places; prose has no need to.
            repeats, self._repeats = self._repeats, []
            for repeat in repeats:
                yield from self._release(repeat if _BLOCK.match(repeat.text) else replace(repeat, text=""))
            for part in self._separate(piece):
                yield from self._release(part)

    def _separate(self, piece: Piece) -> list[Piece]:
        """Cut at a stop that may be an abbreviation's, where one side would give the other its citation or its mark."""
        for end in () if piece.text.startswith("|") else possible_ends(piece.prose):
            start = len(piece.text) - len(piece.text[end:].lstrip())
            head = replace(piece, text=piece.text[:end], prose=piece.prose[:end])
            tail = Piece(piece.text[end:start], piece.text[start:], piece.prose[start:], piece.numbers, piece.ended)
            if all(len(_WORD.findall(part.text)) >= SHORTEST for part in (head, tail)):
                whole, first, second = (
                    bool(self._attributor.check(part.text, part.numbers).citations) for part in (piece, head, tail)
                )
                if (first and not second) or (whole and not first):
                    return [head, *self._separate(tail)]
        return [piece]

    def _release(self, piece: Piece) -> Iterator[Sentence]:
        first = not self._supported and not self._held
        text = _LABEL.sub("", piece.text) if first else piece.text
        opens_table, self._in_table = text.startswith("|") and not self._in_table, text.startswith("|")
        frames = bool(_FRAMING.fullmatch(text)) or (opens_table and not piece.numbers)
        is_no_claim = text.endswith(("?", "？")) or (frames and not piece.numbers)
        citations, doubted = Verdict() if is_no_claim else self._attributor.check(text, piece.numbers)
        declined = declines(text, bool(piece.numbers)) and not any(declines(cited.quote) for cited in citations)
        if declined:  # in its own words, it may go on to answer a part
            self._declined, citations = True, ()
            if SENTINEL.search(text):
                self._abstained, text = not self._supported, ""
        self._gap = max(piece.gap, self._gap, key=lambda gap: gap.count("\n"))
        if self._abstained or self._is_clutter(text, piece.numbered):
            return
        if frames:  # it need not be borne out, but it may not bring a figure of its own
            doubted = not self._attributor.has_values_of(self._attributor.claim(text))
        unsupported = doubted and not declined
        self._uncited = self._uncited or unsupported
        if unsupported and self._drops:
            return
        self._held.append(Sentence(text, "model", citations, "" if first else self._gap, unsupported=unsupported))
        self._gap = ""
        self._supported = self._supported or bool(citations)
        if self._supported:
            held, self._held, self._draft = self._held, [], ""
            yield from held

    def _is_clutter(self, text: str, numbered: bool) -> bool:
        """Whether it is stray punctuation, a source's label copied from the prompt, or a list of sources."""
        if _SOURCE_LIST.fullmatch(text):
            self._in_source_list = True
            return True
        if (numbered or self._in_source_list) and content_words(_BULLET.sub("", text)) <= self._titles:
            return True
        return not _WORD.search(_BULLET.sub("", text + " ")) and not _RULE.fullmatch(text)


def _is_degenerate(prose: str) -> bool:
    words = [word for word in _WORD.findall(prose) if word.strip("X")]
    phrases = Counter(tuple(words[start : start + PHRASE]) for start in range(len(words) - PHRASE + 1))
    return max(phrases.values(), default=0) > LOOP
