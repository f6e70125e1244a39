"""Citation markers such as [1], parsed out of a model's Markdown. Code is left alone."""

import re
from dataclasses import dataclass

_LABEL = r"(?:(?i:sources?|passages?|refs?)[ :]{0,2}|来源[ ：]?|资料 ?|\^)"
_ITEM = rf"{_LABEL}?\d{{1,3}}(?: ?[-–~] ?\d{{1,3}})?"
_LIST = rf" ?{_ITEM}(?:(?: ?[,，、;] ?| and | ){_ITEM}){{0,20}} ?"
_ONE = (
    rf"\\?[\[【［]\[?{_LIST}(?:†[^\]】\n]{{0,20}})?\\?[\]】］](?:(?<=\d\])\])?(?:\((?:https?://|#)[^\s()]{{0,200}}\))?"
)
_RUN = rf"{_ONE}(?:[,，、]? ?{_ONE}){{0,40}}"
_MARK = rf"[(（]{_LABEL}? ?{_RUN}[)）]|[(（](?={_LABEL}){_LIST}[)）]|{_RUN}"
_TOKEN = re.compile(
    r"(?P<block>(?<![`~])(?P<fence>`{3,}|~{3,})[^`~\n]*\n(?s:.*?)(?:(?P<closed>^[ \t>]*(?P=fence)[`~]*)|\Z))"
    r"|(?P<code>(?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`))"
    r"|(?P<open>(?:(?<!`)`+|(?<!~)~{3})(?=.*\Z))"
    rf"|(?P<mark>{_MARK})",
    re.MULTILINE,
)
_UNFINISHED = re.compile(
    rf"(?:[(（]{_LABEL}? ?)?(?:{_RUN}[,，、]? ?)?\\?[\[【［][^\]】］\n]{{0,100}}\Z"
    r"|[(（][^()（）\n]{0,100}\Z|\((?:https?://|#)[^\s()]{0,200}\Z|\\\Z"
)
_RANGE = re.compile(r"(\d+)(?: ?[-–~] ?(\d+))?")
_VARIABLE = re.compile(r"(?<![\w.])(?:[a-z]|arr|args|argv|[a-z]+[A-Z]\w*|\w+_\w+|[a-z]\w+\.[a-z]\w+)\Z", re.ASCII)


@dataclass(frozen=True)
class Mark:
    at: int  # in the clean text
    end: int  # in the marked text
    width: int  # of what was taken out
    numbers: tuple[int, ...]


@dataclass(frozen=True)
class Unmarked:
    text: str
    prose: str  # the same, with each character of code blanked to "X"
    marks: tuple[Mark, ...]
    open_fence: str = ""  # what would close the code block that the text ends in


def unmark(marked: str, final: bool) -> Unmarked:
    """Unless `final`, an ending that more text could turn into a mark or into code is left out."""
    text, prose, open_fence = "", "", ""
    marks: list[Mark] = []
    done, limit = 0, len(marked)
    unfinished = None if final else _UNFINISHED.search(marked, max(0, limit - 220))
    for token in _TOKEN.finditer(marked):
        if unfinished and unfinished.start() < done:  # it was inside code
            unfinished = _UNFINISHED.search(marked, done)
        if unfinished and unfinished.start() <= token.start():
            break
        if not final and (token["open"] or (token["code"] and token.end() == limit)):
            limit = token.start()
            break
        if token["open"] or (token["mark"] and _is_index(marked, token)):
            continue
        before = marked[done : token.start()]
        if token["mark"]:
            if not before.rstrip(" \t").endswith("\n"):  # indentation stays
                before = before.rstrip(" \t")
            width = token.end() - done - len(before)
            marks.append(Mark(len(text) + len(before), token.end(), width, _numbers(token[0])))
            text, prose = text + before, prose + before
        else:
            text, prose = text + before + token[0], prose + before + "X" * len(token[0])
            open_fence = token["fence"] if token["block"] and not token["closed"] else ""
        done = token.end()
    if unfinished and unfinished.start() < done:
        unfinished = _UNFINISHED.search(marked, done)
    rest = marked[done : min(limit, unfinished.start()) if unfinished else limit]
    return Unmarked(text + rest, prose + rest, tuple(marks), open_fence)


def _is_index(marked: str, token: re.Match[str]) -> bool:
    """Whether brackets outside backticks are still code or mathematics: `arr[0]`, `sys.argv[1]`, `[0, 1]`."""
    if not token[0].startswith("["):
        return False
    before, numbers = marked[max(0, token.start() - 40) : token.start()], _numbers(token[0])
    if numbers[:1] == (0,):
        return before[-1:].isalnum() or "," in token[0]
    return bool(_VARIABLE.search(before))


def _numbers(mark: str) -> tuple[int, ...]:
    ranges = _RANGE.findall(re.sub(r"†[^\]】]*|\((?:http|#)\S*\)", "", mark))
    return tuple(n for first, last in ranges for n in range(int(first), max(int(first), int(last or first)) + 1))
