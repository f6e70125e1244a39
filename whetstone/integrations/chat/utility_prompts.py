"""Utility prompts: front ends also ask their model to name a chat, tag it or suggest questions. None is a search."""

import json
import re

from whetstone.integrations.chat.conversation import Conversation

_TITLE_CHARS = 50
_FOR_A_TITLE = re.compile(
    r"\A(?:please )?(?:provide|generate|write|create|give)\b.{0,40}\bword.{0,20} (?:title|name)\b.{0,40}"
    r"\b(?:conversation|chat)\b|\A使用四到五个字直接返回这句话的简要主题",
    re.IGNORECASE | re.DOTALL,
)
_FIRST_QUESTION = re.compile(r"^user: *(\S.*)", re.IGNORECASE | re.MULTILINE)
# Open WebUI's tasks, by a word in their first line, and the key of the list that it expects back.
_LISTS = {"follow-up": "follow_ups", "tags": "tags", "queries": "queries"}


def reply_to(conversation: Conversation) -> str | None:
    """None if it is a real question."""
    prompt = conversation.question
    if prompt.startswith("### Task:") and "<chat_history>" in prompt:
        task = prompt.removeprefix("### Task:").lstrip().partition("\n")[0]
        if "title" in task:
            return json.dumps({"title": _title(conversation)}, ensure_ascii=False)
        if key := next((key for word, key in _LISTS.items() if word in task), None):
            return json.dumps({key: []})
    return _title(conversation) if _FOR_A_TITLE.search(prompt) else None


def _title(conversation: Conversation) -> str:
    quoted = _FIRST_QUESTION.findall(conversation.question)
    title = " ".join(next(iter([*quoted, *(turn[0] for turn in conversation.earlier)]), "Whetstone").split())
    return title if len(title) <= _TITLE_CHARS else title[: _TITLE_CHARS - 1].rstrip() + "…"
