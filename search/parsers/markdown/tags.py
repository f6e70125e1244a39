"""Tells the HTML in Markdown from words in angle brackets, as in `copy <source>` or “put the <script> tag last”.

A browser would show nothing of a placeholder, and would take all that follows `<script>` for a script.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from html import escape, unescape

from lxml.html import defs
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from search.parsers.markdown.dialects import as_label, line_at
from search.parsers.markup import BLOCK_TAGS, MATH_TAGS, UNREAD_TAGS

_KNOWN = defs.tags | BLOCK_TAGS | UNREAD_TAGS | MATH_TAGS | {"mark", "picture", "wbr"}
_SWALLOWING = UNREAD_TAGS | {"del", "noembed", "noframes", "plaintext", "s", "strike", "sub", "sup", "xmp"}
_VOID = {"area", "base", "col", "embed", "img", "input", "link", "meta", "param", "source", "track"}
_OPTIONAL_END = {"dd", "dt", "li", "option", "p", "tbody", "td", "tfoot", "th", "thead", "tr"}
_ADMONITIONS = {"Caution", "Danger", "Important", "Info", "Note", "Tip", "Warning"}
_RAW = ("pre", "script", "style", "textarea")

_TAG = re.compile(r"""<(?P<end>/?)(?P<name>[A-Za-z][\w:.-]*+)(?P<rest>(?:[^<>"']|"[^"]*+"|'[^']*+'|["'])*+)>""")
_TAG_OR_COMMENT = re.compile(rf"<!--(?s:.*?)(?:-->|\Z)|{_TAG.pattern}")
_LINE_START = re.compile(r"<([A-Za-z][\w:.-]*+)([^>]*+)>?(.*)")
_END_TAG = re.compile(r"</([\w:.-]+)")
_COMPONENT = re.compile(r"[A-Z][\w.]*[a-z][\w.]*")
_ATTRIBUTE = re.compile(r"""(?<![\w:-])(\w+)=(?:"([^"]*)"|'([^']*)')""")
_WORDING = (
    "title", "label", "heading", "header", "summary", "question", "term", "path", "query", "body", "text", "caption",
    "description", "answer",
)  # fmt: skip


@dataclass(eq=False)
class _Tag:
    match: re.Match[str]
    token: Token
    paragraph: Token | None  # None in a block of HTML
    is_paired: bool = False

    @property
    def name(self) -> str:
        name = self.match["name"]
        return name if is_component(name) else name.lower()

    @property
    def has_attributes(self) -> bool:
        return "=" in self.match["rest"]


def plugin(markdown: MarkdownIt) -> None:
    markdown.block.ruler.at("html_block", _html_block, {"alt": ["paragraph", "reference", "blockquote"]})
    markdown.core.ruler.push("placeholders", _placeholders)


def is_component(name: str) -> bool:
    """Whether it is named like a component of React or Vue."""
    return bool(_COMPONENT.fullmatch(name))


def _component_text(name: str, attributes: str) -> str:
    """What a component shows of its attributes, as a tab does its label and a parameter its default."""
    values = {key: unescape("".join(value)) for key, *value in _ATTRIBUTE.findall(attributes)}
    keys = ("name", *_WORDING) if name.endswith(("Field", "Param", "Property")) else _WORDING
    words = [values[key] for key in keys if values.get(key)]
    if not words and name in _ADMONITIONS:
        words = [name]
    if words and "default" in values and not name.startswith("Tab"):
        words[0] += f" (default: {values['default']})"
    return " ".join([*map(as_label, words[:-1]), *words[-1:]])


def _html_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    text = line_at(state, line)
    if not text.startswith("<") or not _opens_block(state, line, text):
        return False
    following = line_at(state, line + 1) if line + 1 < end else ""
    tag = _TAG.fullmatch(text)
    if tag and tag["name"].lower() not in _RAW and following and not following.startswith("<"):
        end = line + 1  # a box around Markdown, such as Notion's <aside>
    return html_block(state, line, end, silent)


def _opens_block(state: StateBlock, line: int, text: str) -> bool:
    if "last_ends" not in state.env or state.env["last_ends"][0] is not state.src:
        ends = {found[1].lower(): found.start() for found in _END_TAG.finditer(state.src)}
        state.env["last_ends"] = state.src, ends | {"!--": state.src.rfind("-->")}
    start, last_ends = state.bMarks[line] + state.tShift[line], state.env["last_ends"][1]
    if text.startswith("<!--"):
        return bool(last_ends["!--"] > start)
    if not (tag := _LINE_START.match(text)):
        return text.startswith("</")
    name, attributes, after = tag[1].lower(), tag[2], tag[3]
    if name in _RAW:
        # Its end tag comes before any other such element or fenced code, and ends a line.
        stops = rf"(</{name}>)[ \t]*$" if name != "pre" else "(</pre>)"
        stop = re.compile(rf"{stops}|<{name}\b|^[ \t]*```", re.IGNORECASE | re.MULTILINE).search(state.src, start + 1)
        return bool(stop and stop[1])
    is_sentence = after.startswith(" ") and not after.rstrip().endswith(">") and "=" not in attributes
    return not is_sentence or name in _OPTIONAL_END or name == "div"


def _placeholders(state: StateCore) -> None:
    tags = [
        _Tag(match, part, None if part is token or token.meta.get("is_html") else token)
        for token in state.tokens
        for part in token.children or [token]
        if part.type in ("html_block", "html_inline")
        for match in _TAG_OR_COMMENT.finditer(part.content)
        if match["name"]
    ]
    _pair(tags)
    rewritten: dict[int, list[str]] = defaultdict(list)
    done: dict[int, int] = defaultdict(int)
    for tag in tags:
        key = id(tag.token)
        rewritten[key] += tag.match.string[done[key] : tag.match.start()], _rewrite(tag)
        done[key] = tag.match.end()
    for key, token in {id(tag.token): tag.token for tag in tags}.items():
        token.content = "".join(rewritten[key]) + token.content[done[key] :]


def _pair(tags: list[_Tag]) -> None:
    opened: dict[str, list[_Tag]] = defaultdict(list)
    for tag in tags:
        stack = opened[tag.name]
        if tag.match["rest"].endswith("/"):
            tag.is_paired = True
        elif not tag.match["end"]:
            stack.append(tag)
        else:
            while stack and not _may_close(tag, stack[-1]):
                stack.pop()
            if stack:
                tag.is_paired = stack.pop().is_paired = True


def _may_close(end: _Tag, start: _Tag) -> bool:
    if start.paragraph is None or start.paragraph is end.paragraph:
        return True
    return start.name not in _SWALLOWING and (start.has_attributes or start.name not in BLOCK_TAGS | _VOID)


def _rewrite(tag: _Tag) -> str:
    written = tag.match[0]
    if is_component(tag.name) and tag.is_paired:
        text = "" if tag.match["end"] else escape(_component_text(tag.name, tag.match["rest"]))
        text = text if written.endswith("/>") else as_label(text)
        return f"<hr>{text}<hr>" if tag.token.type == "html_block" else text and f" {text} "
    return written if _is_markup(tag) else escape(written)


def _is_markup(tag: _Tag) -> bool:
    name, in_prose = tag.name, tag.paragraph is not None
    if name in ("br", "hr", "wbr"):
        return True
    if in_prose and name in ("head", "script", "style", "template", "textarea", "title"):
        return tag.is_paired and name == "template"
    if tag.is_paired:
        return name in _KNOWN or not in_prose or "-" in name
    if name not in _KNOWN or name in _SWALLOWING:
        return False
    if not in_prose:
        return bool(tag.match["end"]) or tag.has_attributes or name in _OPTIONAL_END | {"center", "div"}
    return name == "li" or (tag.has_attributes and name in ("a", "div", "font", "img", "input", "p", "span"))
