"""Indexing directives, from a page's robots meta tags and its X-Robots-Tag headers."""

import re

from search.http.fetching import AGENT

_AGENT_PREFIX = re.compile(r"\s*(\*|[a-z][\w./-]*)\s*:")
_WITH_VALUE = re.compile(r"\bmax-(?:snippet|image-preview|video-preview)\s*:\s*[^\s,]*|\bunavailable_after\s*:[^,]*")


def directives(*values: str) -> set[str]:
    """Those for every crawler or for this one. `agent:` names whom the rest of its own header is for."""
    rules: set[str] = set()
    for value in values:
        applies = True
        for rule in _WITH_VALUE.sub("", value.lower()).split(","):
            if prefix := _AGENT_PREFIX.match(rule):
                applies, rule = prefix[1] in ("*", AGENT.lower()), rule[prefix.end() :]
            if applies:
                rules.update(rule.split())
    return rules | {"noindex", "nofollow"} if "none" in rules else rules
