"""AsciiDoc's marks inside a paragraph, as HTML."""

import re
from html import escape

_LITERAL = re.compile(
    r"\\(?P<escaped>[*_`#^~+\[|])"
    r"|`\+(?P<exact>[^`\n]{1,500}?)\+`|``(?P<tight>[^`\n]{1,500})``"
    r"""|(?<![A-Za-z\d`"'])`(?P<code>[^`\s](?:[^`]{0,500}[^`\s])?)`(?![A-Za-z\d])"""
    r"|(?<![\w+])(?P<plus>\+{1,3})(?P<passed>[^+\s](?:[^+\n]{0,500}[^+\s])?)(?P=plus)(?![\w+])"
    r"|(?:pass|stem|latexmath|asciimath):[a-z,]{0,20}\[(?P<formula>[^\]]{0,1000})\]"
    r"|(?P<address>\bhttps?://[^\s\[\]]{1,500}+)(?!\[)"
)
_MACRO = re.compile(
    r"(?<![A-Za-z])(?P<name>https?|link|mailto|xref|image|icon|kbd|btn|menu|footnote|anchor|indexterm):"
    r"(?P<target>[^\s\[\]]{0,500}+)\[(?P<text>[^\[\]]{0,2000}+)\]"
)
_CROSS_REFERENCE = re.compile(r"&lt;&lt;(\w[^,&\s]{0,200}|\w[^,&\n]{0,200}\w)(?:, ?([^&]{1,300}))?&gt;&gt;")
_UNSHOWN = re.compile(r"\[\[[^\W\d][^\[\]\s]{0,200}\]\]|\(\(\([^()]{1,200}\)\)\)")
_ROLE = re.compile(r"\[([.\w -]{1,100})\](##?|\*\*?|__?)([^#*_]{1,2000})\2")
_DOUBLED = re.compile(r"(?<!\d)(\*\*|__|##)(?=\S)((?:(?!\1).){1,2000})\1", re.DOTALL)
_SINGLE = re.compile(r"(?<![A-Za-z\d*_#&/])([*_#])(?![\s*#])((?:(?!\1).){1,2000})(?<!\s)\1(?![A-Za-z\d_])", re.DOTALL)
_RAISED = re.compile(r"\^([^\s^]{1,50})\^(?!\d)")
_LOWERED = re.compile(r"(?<=[A-Za-z])~([A-Za-z\d]{1,20})~")  # after a digit, it is a range
_CURVED_QUOTES = re.compile(r"""(["'])`|`(["'])""")
_ENTITY = re.compile(r"&amp;(#?\w{1,10};)")
_HELD = re.compile("\x00(\\d+)\x00")


def inline(text: str) -> str:
    literals: list[str] = []

    def hold(found: re.Match[str]) -> str:
        literals.append(escape(found[found.lastgroup or 0]))
        return f"\x00{len(literals) - 1}\x00"

    text = _ENTITY.sub(r"&\1", escape(_LITERAL.sub(hold, text), quote=False))
    text = _MACRO.sub(_macro, _UNSHOWN.sub("", text))
    text = _CROSS_REFERENCE.sub(lambda found: found[2] or found[1], text)
    text = _ROLE.sub(lambda found: f"<s>{found[3]}</s>" if "line-through" in found[1] else found[3], text)
    text = _SINGLE.sub(r"\2", _SINGLE.sub(r"\2", _DOUBLED.sub(r"\2", text)))  # twice, as bold may hold italics
    text = _LOWERED.sub(r"<sub>\1</sub>", _RAISED.sub(r"<sup>\1</sup>", text))
    text = _CURVED_QUOTES.sub(r"\1\2", text).replace(" +\n", "<br>")
    return _HELD.sub(lambda held: literals[int(held[1])], text)


def _macro(found: re.Match[str]) -> str:
    name, target, text = found.groups()
    if name in ("anchor", "icon", "image", "indexterm"):
        return ""
    if name == "footnote":
        return f" ({text})" if text else ""
    if name == "menu":
        return " &gt; ".join(filter(None, (target, text)))
    label = re.split(r"(?:^|, ?)(?:window|role|opts|target)=", text)[0].strip('"').removesuffix("^")
    return label or (f"{name}:{target}" if name.startswith("http") else target)
