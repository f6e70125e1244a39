"""Abstention: a model saying that the sources do not answer, with the sentinel word or in its own."""

import re

from search.pipeline.answer.llm.prompts import NO_ANSWER

SENTINEL = re.compile(r"[*`]*NO\\?[_ ]ANSWER\b[*`.。]*|\A\W*(?i:no[_ ]answer)\W*\Z")

_SOURCES = r"(?:sources?|passages?|documents?|texts?|context|information|excerpts?)"
_SAYS = (
    r"(?:answer|mention|contain|provide|say|specif|state|include|address|cover|give"
    r"|indicate|discuss|offer|show|describe|explain)"
)
_DECLINES = re.compile(
    rf"\b{_SOURCES}(?: provided| given| above)? (?:do|does|did)(?: not|n[’']t) (?:\w+ly )?{_SAYS}"
    rf"|\bnone of the(?:se)? (?:\w+ )?{_SOURCES} {_SAYS}"
    r"|\bI (?:do not|don[’']t) (?:know|have (?:\w+ )?information)"
    r"|\bI(?: cannot| can[’']t| could not| couldn[’']t|(?: am|[’']m) (?:unable|not able) to)"
    r" (?:answer|find|determine|provide)"
    rf"|\b(?:no|not|insufficient) (?:\w+ ){{1,8}}(?:in|from|by) the(?:se)? (?:provided |given )?{_SOURCES}\b(?! \w)"
    r"|\b(?:there is|there[’']s|there isn[’']t) (?:no |not enough |enough |insufficient )(?:information|mention)"
    r"|(?:资料|来源|文档|材料|文本|上下文|信息|段落)[中里]?[并均都也]?(?:没有|未|不包含)(?:明确|直接)?(?:提|说明|给出|包含|涉及|相关|关于|回答)"
    r"|无法(?:根据.{1,12}|从.{1,12})?回答|我不知道|(?:没有|未能?)找到(?:相关|答案)|没有(?:足够的?|相关的?)(?:信息|资料)",
    re.IGNORECASE,
)
_BUT = re.compile(r"[,;] (?:but|although|though)\b|，(?:但|不过)")


def declines(sentence: str, cites: bool = False) -> bool:
    """A sentence that cites a source on the other side of a "but" is a partial answer."""
    return bool(SENTINEL.search(sentence) or (_DECLINES.search(sentence) and not (cites and _BUT.search(sentence))))


def strip_sentinel(draft: str) -> str:
    """A draft without the sentinel word, or the start of it."""
    draft = SENTINEL.sub("", draft).rstrip()
    last = draft.rpartition(" ")[2].rpartition("\n")[2]
    return draft.removesuffix(last).rstrip() if NO_ANSWER.startswith(last.lstrip("*`")) else draft
