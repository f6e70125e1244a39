"""Removes a model's reasoning from its streamed reply."""

import re
from collections.abc import Iterator

from search.core.answer import Restart

_OPENERS = ("<think>", "<thinking>", "<reasoning>", "[think]")
_TAGS = (*_OPENERS, "</think>", "</thinking>", "</reasoning>", "[/think]")
_TAG = re.compile("|".join(map(re.escape, _TAGS)), re.IGNORECASE | re.ASCII)
_LONGEST = max(map(len, _TAGS))


class ReasoningFilter:
    """Passes on what is outside reasoning tags. A closing tag with no opening one withdraws all that came before."""

    def __init__(self, expect_unopened: bool = False) -> None:
        self.unopened = False  # the reply had a closing tag with no opening one
        self._inside = False
        self._held: list[str] | None = [] if expect_unopened else None
        self._tail = ""  # may be the start of a tag
        self._previous = ""

    def feed(self, text: str) -> Iterator[str | Restart]:
        text, start = self._tail + text, 0
        for tag in _TAG.finditer(text):
            if not self._inside and (text[tag.start() - 1] if tag.start() else self._previous) == "`":
                continue  # an answer about the tags quotes them as code
            yield from self._pass(text[start : tag.start()])
            start = tag.end()
            opens = tag[0].lower() in _OPENERS
            if not opens and not self._inside:
                self.unopened = True
                yield Restart()
            self._inside, self._held = opens, None
        ends = range(max(start, len(text) - _LONGEST + 1), len(text))
        end = next((at for at in ends if _begins_tag(text[at:].lower())), len(text))
        yield from self._pass(text[start:end])
        self._previous, self._tail = text[:end][-1:] or self._previous, text[end:]

    def close(self, complete: bool) -> Iterator[str]:
        """The rest. Text held back as likely reasoning was the answer after all, if the reply ended of itself."""
        if complete and not self._inside and (rest := "".join(self._held or ()) + self._tail):
            yield rest

    def _pass(self, text: str) -> Iterator[str]:
        if self._held is not None:
            self._held.append(text)
        elif text and not self._inside:
            yield text


def _begins_tag(text: str) -> bool:
    return any(tag != text and tag.startswith(text) for tag in _TAGS)
