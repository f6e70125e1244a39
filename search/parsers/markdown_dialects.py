"""What documentation generators add to Markdown, rewritten as plain CommonMark so that it reads as their pages do."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})")
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) +(?P<kind>[\w-]+)(?: +"(?P<title>[^"]*)")? *')  # MkDocs
_CONTAINER = re.compile(r":{3,} *(?:(?P<kind>[a-z][\w-]*)(?: +(?P<title>\S.*))?)? *")  # VitePress, Docusaurus
_HEADING_ID = re.compile(r" \{:? ?#[^\s{}]+ ?\} *\Z")  # Pandoc, kramdown, VitePress
_TEMPLATED_ADDRESS = re.compile(r"\]\(\{[%{][^{}\n]{0,300}[%}]\}[^()\s]{0,300}\)")  # Jekyll, Eleventy, Hugo


def to_commonmark(text: str) -> str:
    return "\n".join(_lines(text))


def _lines(text: str) -> Iterator[str]:
    """Fenced code is left as it is."""
    fence, in_admonition = "", False
    for line in text.split("\n"):
        in_admonition = in_admonition and (line.startswith(("    ", "\t")) or not line.strip())
        if in_admonition:
            line = line[1:] if line.startswith("\t") else line[4:]
        mark = match[1] if (match := _FENCE.match(line)) else ""
        if fence or mark:
            fence = "" if fence and mark.startswith(fence) else fence or mark
            yield line
        elif box := _ADMONITION.fullmatch(line) or _CONTAINER.fullmatch(line):
            in_admonition = not line.startswith(":")
            label = box["title"] or (box["kind"] or "").capitalize()
            yield f"\n{label.rstrip(':：')}:\n" if label else ""
        else:
            yield _TEMPLATED_ADDRESS.sub("]()", _HEADING_ID.sub("", line) if line.startswith("#") else line)
