"""What documentation generators add to Markdown, rewritten as plain CommonMark so that it reads as their pages do."""

import re
from collections.abc import Iterator

from markdown_it.rules_inline import StateInline

_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})")
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) +(?P<kind>[\w-]+)(?: +"(?P<title>[^"]*)")? *')  # MkDocs
_TAB = re.compile(r'===[!+]{0,2} +(?P<kind>)"(?P<title>.*)" *')  # MkDocs
_ICON = re.compile(r":[a-z]+(?:-[a-z\d]+)+: *")
_CONTAINER = re.compile(r":{3,} *(?:(?P<kind>[a-z][\w-]*)(?: +(?P<title>\S.*))?)? *")  # VitePress, Docusaurus
_HEADING_ID = re.compile(r" \{:? ?#[^\s{}]+ ?\} *\Z")  # Pandoc, kramdown, VitePress
_TEMPLATED_ADDRESS = re.compile(r"\]\(\{[%{][^{}\n]{0,300}[%}]\}[^()\s]{0,300}\)")  # Jekyll, Eleventy, Hugo
_SHORTCODE = re.compile(r"\{(?:%-?|\{[<%]) *(?P<name>/?[\w-]+)(?P<arguments>[^{}]{0,1000}?)(?:-?%|[>%]\})\}")
_WORDING = re.compile(r'(?<![=:])(?<!\S)"(?![^"\s]*(?:/|\.\w{2,4}"))([^"]+)"')  # no path, and no option's value


def shortcode(state: StateInline, silent: bool) -> bool:
    """An inline rule that reads `{% channel "sales" %}` as its wording. A bare tag may be what the text is about."""
    if not (tag := _SHORTCODE.match(state.src, state.pos, state.posMax)):
        return False
    if not ('"' in tag["arguments"] or tag["name"].startswith(("end", "/"))):
        return False
    if not silent and (wording := _WORDING.search(tag["arguments"])):
        state.pending += wording[1]
    state.pos = tag.end()
    return True


def to_commonmark(text: str) -> str:
    return "\n".join(_lines(text))


def _lines(text: str) -> Iterator[str]:
    """Fenced code is left as it is."""
    fence, depth = "", 0  # of the boxes and tabs, whose bodies are indented
    for line in text.split("\n"):
        for level in range(depth if line.strip() else 0):
            if not line.startswith(("    ", "\t")):
                depth = level
                break
            line = line[1:] if line.startswith("\t") else line[4:]
        mark = match[1] if (match := _FENCE.match(line)) else ""
        if fence or mark:
            fence = "" if fence and mark.startswith(fence) else fence or mark
            yield line
        elif box := _ADMONITION.fullmatch(line) or _TAB.fullmatch(line) or _CONTAINER.fullmatch(line):
            depth += not line.startswith(":")
            label = _ICON.sub("", box["title"] or "") or (box["kind"] or "").capitalize()
            yield f"\n{label.rstrip(':：')}:\n" if label else ""
        else:
            yield _TEMPLATED_ADDRESS.sub("]()", _HEADING_ID.sub("", line) if line.startswith("#") else line)
