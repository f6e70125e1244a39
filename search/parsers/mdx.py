"""MDX: Markdown with JSX. Nothing is run. A component reads as its children and the wording in its attributes."""

import re
from html import escape

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from search.core.blocks import Parsed
from search.parsers import markdown
from search.parsers.markdown.dialects import INTERRUPTS, line_at, push_inline
from search.parsers.markdown.tags import is_component
from search.parsers.markup import BLOCK_TAGS

_BRACES = r"\{[^{}]*+\}"
for _ in range(7):
    _BRACES = rf"\{{(?:[^{{}}]|{_BRACES})*+\}}"
_TAG = re.compile(
    r"<(?P<end>/?)(?P<name>[A-Za-z][\w.-]*+|(?=>))"
    rf"""(?P<attributes>(?:\s++(?:[\w:-]++(?:=(?:"[^"]*+"|'[^']*+'|{_BRACES}))?+|{_BRACES}))*+)\s*+(?P<empty>/?)>"""
)
_EXPRESSION = re.compile(_BRACES)
_COMMENT = re.compile(r"\{\s*+/\*(?:(?!\{\s*+/\*).)*?\*/\s*+\}|<!--(?:(?!<!--).)*?-->", re.DOTALL)
_LITERAL = re.compile(r"""\{\s*+(?:"([^"]*)"|'([^']*)'|`([^`]*)`|(-?[\d.]+)|(?:frontMatter|frontmatter)\.(\w+))\s*\}""")
_STATEMENT = re.compile(
    r"""import\s+(?:[{*'"]|\w+(?:,|\s+from\s))|export\s+(?:const|let|var|function|default|async|\{)"""
)
_CONSTANT = re.compile(r"""export\s+const\s+(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(-?[\d.]+));?$""", re.MULTILINE)
_TITLE = re.compile(r"""export\s+const\s+meta(?:data)?\s*=\s*\{[^{}]*?\btitle:\s*(["'])(.+?)\1""")
_PARTIAL = re.compile(r"""from\s+["']([^"']+\.mdx?)["']""")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_STYLE = re.compile(r"style=\{\{([^{}]*)\}\}")


def parse(text: str) -> Parsed:
    mdx = markdown.dialect().disable(["code", "html_block"])
    mdx.block.ruler.before("table", "statement", _statement)
    mdx.block.ruler.before("table", "jsx_block", _jsx_block, INTERRUPTS)
    mdx.inline.ruler.before("autolink", "jsx", _jsx)
    mdx.inline.ruler.push("expression", _expression)
    return markdown.read(text, mdx)


def _statement(state: StateBlock, line: int, end: int, _silent: bool) -> bool:
    """`import` and `export`, up to a blank line outside brackets."""
    if state.level or state.sCount[line] or not _STATEMENT.match(line_at(state, line)):
        return False
    last, depth = line, 0
    while last < end and not (state.isEmpty(last) and depth <= 0):
        text = line_at(state, last)
        if last > line and state.isEmpty(last - 1) and not state.sCount[last] and text[:1] not in "})]":
            break  # a bracket in a string must not cost the rest of the page
        depth += sum(map(text.count, "{([")) - sum(map(text.count, "})]"))
        last += 1
    source = state.getLines(line, last, 0, False)
    state.env["included"].extend(_PARTIAL.findall(source))
    state.env["fields"].update((name, "".join(value)) for name, *value in _CONSTANT.findall(source))
    if title := _TITLE.search(source):
        state.env["fields"].setdefault("title", title[2])
    state.line = last
    return True


def _jsx_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A comment, or a line that starts and ends with a tag. It is no paragraph, since its element may go on."""
    start = state.bMarks[line] + state.tShift[line]
    found = _TAG.match(state.src, start) or _COMMENT.match(state.src, start)
    if found is None:
        return False
    last = line + found[0].count("\n")
    if last >= end:
        return False
    text = state.src[start : state.eMarks[last]].rstrip()
    name = found["name"] if found.re is _TAG else None
    if name is None:
        is_block = last > line or len(text) == len(found[0])
    else:
        is_block = name in BLOCK_TAGS or len(text) == len(found[0]) or (is_component(name) and text.endswith(">"))
    if not is_block or silent:
        return is_block
    gap = "" if name in BLOCK_TAGS else "<hr>"
    push_inline(state, f"{gap}{text}{gap}\n")
    state.tokens[-1].meta["is_html"] = True
    state.line = last + 1
    return True


def _jsx(state: StateInline, silent: bool) -> bool:
    if not (tag := _TAG.match(state.src, state.pos, state.posMax)):
        return False
    name, attributes = tag["name"], tag["attributes"]
    if not silent and name:
        state.push("html_inline", "", 0).content = f"<{tag['end']}{name}{_html_attributes(attributes)}{tag['empty']}>"
    state.pos = tag.end()
    return True


def _html_attributes(attributes: str) -> str:
    """Styles become CSS and literals their values. Other expressions cannot be known."""

    def css(style: re.Match[str]) -> str:
        return 'style="{}"'.format(_CAMEL_CASE.sub("-", re.sub("[\"']", "", style[1])).replace(",", ";"))

    def value(expression: re.Match[str]) -> str:
        literal = _LITERAL.fullmatch(expression[0])
        return '"{}"'.format(escape("".join(filter(None, literal.groups()[:4]))) if literal else "")

    return _EXPRESSION.sub(value, _STYLE.sub(css, attributes)).replace("className=", "class=")


def _expression(state: StateInline, silent: bool) -> bool:
    """A comment, a literal or an exported constant. Any other expression stays as it is written."""
    fields, text = state.env["fields"], ""
    if not (found := _COMMENT.match(state.src, state.pos, state.posMax)):
        if not (found := _EXPRESSION.match(state.src, state.pos, state.posMax)):
            return False
        literal = _LITERAL.fullmatch(found[0])
        name = literal[5] if literal else found[0][1:-1].strip()
        if literal and not name:
            text = "".join(filter(None, literal.groups()))
        elif name in fields:
            text = str(fields[name])
        else:
            return False
    if not silent:
        state.push("text", "", 0).content = text
    state.pos = found.end()
    return True
