"""The blocks that documentation generators add to Markdown, read as their pages show them."""

import re

from markdown_it import MarkdownIt
from markdown_it.ruler import RuleOptionsType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore

INTERRUPTS: RuleOptionsType = {"alt": ["paragraph", "reference", "blockquote", "list"]}

_INDENTED_BOXES = (
    re.compile(
        r'(?:!!!|\?\?\?\+?) *(?P<kind>[A-Za-z][\w-]*)(?:[\w -]*"(?P<title>.*)"|(?: inline(?: end)?)?)'
    ),  # MkDocs
    re.compile(r"(?:!!!|\?\?\?\+?) +(?P<kind>[A-Za-z][\w-]*) +(?P<title>.+)"),
    re.compile(r'===[!+]{0,2} +(?P<kind>)"(?P<title>.*)"'),  # MkDocs' tabs
)
_FENCED_BOXES = (
    re.compile(
        r":{3,} *\{?\.?(?P<kind>[A-Za-z][\w-]*)\}?(?:\[(?P<title>.*)\])?(?:\{.*\})?"
    ),  # Docusaurus, MyST, Pandoc
    re.compile(r":{3,} *\{?(?P<kind>[A-Za-z][\w-]*)\}? +(?P<title>.+)"),  # VitePress
    re.compile(r"/{3,} +(?P<kind>[a-z][\w-]*)(?: *\| *(?P<title>.*))?"),  # PyMdown
    re.compile(r"\[!(?P<kind>[A-Za-z]+)\][+-]?(?: +(?P<title>.+))?"),  # GitHub's alerts, Obsidian's callouts
)
_ICON = re.compile(r":[a-z]+(?:-[a-z\d]+)+: *")
# The end of a box, a table of contents, a block's attributes, or a MyST target.
_UNSHOWN = re.compile(r":{3,}|/{3,}|\[TOC\]|\[\[_?(?:toc|TOC)_?\]\]|\{:[^{}]*\}|\{ *[.#][a-z][^{}]*\}|\([\w-]+\)=")
_INCLUDE = re.compile(r'-+8<-+ +"(.+)"|<<< +([@./]\S+).*|\{!>? *([^!\s]+)[^!]*!\}|::: +(\w+(?:\.\w+)+)')
_ABBREVIATION = re.compile(r"\*\[([^\[\]]+)\]: *(.+)")
_FOOTNOTE = re.compile(r"\[\^([\w-]{1,30})\]:[ \t]*")
_DEFINITION = re.compile(r": {1,3}(?=\S)")
_HEADING_ID = re.compile(r" \{(?::? ?[#.][^\W\d]|/\* ?#)[^{}]*\}\Z")  # Pandoc, kramdown, VitePress, Docusaurus
_MYST_BOX = re.compile(r"\{(admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning)\}(.*)")
_MYST_INCLUDE = re.compile(r"\{(?:literal)?include\} +(.+)")
_MYST_OPTIONS = re.compile(r"\A(?::[\w-]+:.*\n)+")


def plugin(markdown: MarkdownIt) -> None:
    markdown.block.ruler.before("table", "box", _box, INTERRUPTS)
    markdown.block.ruler.before("table", "directive", _directive, INTERRUPTS)
    markdown.block.ruler.before("table", "note", _note, INTERRUPTS)
    markdown.core.ruler.after("block", "myst", _myst)
    markdown.core.ruler.after("myst", "heading_ids", _heading_ids)


def line_at(state: StateBlock, line: int) -> str:
    """Nothing if it is indented as code."""
    start = state.bMarks[line] + state.tShift[line]
    return "" if state.is_code_block(line) else state.src[start : state.eMarks[line]].rstrip()


def push_paragraph(state: StateBlock, text: str) -> None:
    state.push("paragraph_open", "p", 1)
    push_inline(state, text)
    state.push("paragraph_close", "p", -1)


def push_inline(state: StateBlock, text: str) -> None:
    inline = state.push("inline", "", 0)
    inline.content, inline.children = text, []


def as_label(title: str) -> str:
    """A box's title, as words that introduce its body."""
    title = _ICON.sub("", title).strip().rstrip(":：")
    return title if not title or title.endswith(tuple(".?!。？！")) else f"{title}:"


def _box(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """An admonition or a tab."""
    if not (text := line_at(state, line)).startswith(("!!!", "???", "===", ":::", "///", "[!")):
        return False
    box = next(filter(None, (pattern.fullmatch(text) for pattern in (*_INDENTED_BOXES, *_FENCED_BOXES))), None)
    if box is None or silent:
        return box is not None
    push_paragraph(state, as_label(box["title"] or box["kind"].capitalize()))
    state.line = line + 1
    if box.re in _INDENTED_BOXES:
        _read_indented(state, line + 1, end, state.sCount[line] + 4)
    return True


def _directive(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    """A line for the generator."""
    text = line_at(state, line)
    found = _UNSHOWN.fullmatch(text) or _INCLUDE.fullmatch(text) or _ABBREVIATION.fullmatch(text)
    if found is None or silent:
        return found is not None
    if found.re is _INCLUDE:
        state.env["included"].extend(filter(None, found.groups()))
    elif found.re is _ABBREVIATION:
        push_paragraph(state, f"{found[1]}: {found[2]}")
    state.line = line + 1
    return True


def _note(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A footnote's text or a term's definition: a mark, and then a body that is indented from its second line."""
    text = line_at(state, line)
    mark = _FOOTNOTE.match(text) or _DEFINITION.match(text)
    if mark is None or silent:
        return mark is not None
    if mark.re is _FOOTNOTE:
        state.env.setdefault("footnotes", set()).add(mark[1])
    start, shift, count = state.bMarks[line], state.tShift[line], state.sCount[line]
    state.bMarks[line], state.tShift[line], state.sCount[line] = start + shift + mark.end(), 0, count + 4
    _read_indented(state, line, end, count + 4)
    state.bMarks[line], state.tShift[line], state.sCount[line] = start, shift, count
    state.line = max(state.line, line + 1)
    return True


def _read_indented(state: StateBlock, line: int, end: int, indent: int) -> None:
    outer, state.blkIndent = state.blkIndent, indent
    state.push("box_open", "div", 1)
    state.md.block.tokenize(state, line, end)
    state.push("box_close", "div", -1)
    state.blkIndent = outer


def _myst(state: StateCore) -> None:
    """MyST writes its admonitions as fenced code."""
    tokens, state.tokens[:] = list(state.tokens), []
    for token in tokens:
        info = token.info.strip() if token.type == "fence" else ""
        if box := _MYST_BOX.fullmatch(info):
            body = f"{as_label(box[2] or box[1].capitalize())}\n\n{_MYST_OPTIONS.sub('', token.content)}"
            state.md.block.parse(body, state.md, state.env, state.tokens)
        elif include := _MYST_INCLUDE.fullmatch(info):
            state.env["included"].append(include[1])
        elif info != "{toctree}":
            state.tokens.append(token)


def _heading_ids(state: StateCore) -> None:
    for opening, inline in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open":
            inline.content = _HEADING_ID.sub("", inline.content)
