"""AsciiDoc's headings, paragraphs, lists and delimited blocks, as HTML."""

import re
import textwrap
from html import escape

from search.parsers import limits
from search.parsers.asciidoc.inline import inline
from search.parsers.asciidoc.preprocessor import is_underline
from search.parsers.asciidoc.tables import render_table
from search.parsers.typography.numerals import numeral

_HEADING = re.compile(r"(={1,6}|#{1,6}) +(\S.*)")
_FENCE = re.compile(r"([-.+=*_])\1{3,}|--|[|!,:]={3,}|```[\w+-]*")
_OPTIONS = re.compile(r"\[\[[^\[\]]+\]\]|\[[^\[\]]*\]")
_TITLE = re.compile(r"\.([^\s.\d].*)")
_ITEM = re.compile(
    r"\s*+(?:(?P<dots>\.{1,5})|(?P<number>\d{1,4}\.|[a-z]\.|[ivx]{1,5}\)|<\d{1,2}>)|\*{1,5}|-) +(?P<text>\S.*)"
)
_TERM = re.compile(r"(?P<term>\S.{0,200}?)(?::{2,4}|;;)(?: +(?P<text>.*))?")
_UNSHOWN = re.compile(r"(?:image|video|audio|toc)::[^\[]*\[.*\]|'{3,}|<{3,}|-{3}|\*{3}|\+")
_ADMONITION = re.compile(r"(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\b")
_START = re.compile(r"start=\W?(\d{1,6})")
_QUOTATION = re.compile(r"\[(?:quote|verse) *,([^\]]+)\]")
_NUMBER_FORMATS = {  # by the name of a list's style. A list without one takes that of its level
    "arabic": "decimal", "loweralpha": "lowerLetter", "lowerroman": "lowerRoman", "upperalpha": "upperLetter",
    "upperroman": "upperRoman",
}  # fmt: skip


def render(lines: list[str], depth: int = 0) -> str:
    if depth > limits.MAX_DEPTH // 4:  # each level reads its lines again
        raise limits.too_deep()
    return _Renderer(lines, depth).render()


class _Renderer:
    def __init__(self, lines: list[str], depth: int) -> None:
        self.lines, self.depth = lines, depth
        self.at = 0
        self.options = ""  # of the block that comes next
        self.numbers: dict[int, tuple[int, str]] = {}  # the last number and the style of each open numbered list
        self.is_attached = False  # to a list's item

    def render(self) -> str:
        html = []
        while self.at < len(self.lines):
            line = self.lines[self.at]
            self.at += 1
            if _OPTIONS.fullmatch(line) and line not in ("[ ]", "[x]"):
                self.options += line
            elif title := _TITLE.fullmatch(line):
                html.append(f"<p>{inline(title[1])}</p>")
            elif _UNSHOWN.fullmatch(line):
                self.is_attached, self.options = line == "+", ""
            elif line:
                block = self._block(line)
                if label := _ADMONITION.match(self.options.lstrip("[")):
                    html.append(f"<p>{label[1].capitalize()}:</p>")
                html.append("" if "[comment]" in self.options else block)
                if quotation := _QUOTATION.search(self.options):
                    author = quotation[1].replace('"', "").strip(", ")
                    html.append(f"<p>— {inline(author)}</p>")
                self.options, self.is_attached = "", False
        return "".join(html)

    def _block(self, line: str) -> str:
        if item := _ITEM.fullmatch(line):
            return f"<ul><li>{self._marker(item)}{inline(self._paragraph(item['text'], is_item=True))}</li></ul>"
        if not self.is_attached:
            self.numbers.clear()
        if heading := _HEADING.fullmatch(line):
            return _heading(heading[2].removesuffix(f" {heading[1]}"), len(heading[1]))
        if _FENCE.fullmatch(line):
            return self._delimited("```" if line[0] == "`" else line)
        if self.at < len(self.lines) and is_underline(line, self.lines[self.at]):
            self.at += 1
            return _heading(line, "=-~^".index(self.lines[self.at - 1][0]) + 1)
        if line[0].isspace() or self.options.startswith(("[source", "[literal", "[listing")):
            return _listing(textwrap.dedent(self._paragraph(line)))
        if term := _TERM.fullmatch(line):
            return f"<p>{inline(term['term'])}: {inline(self._paragraph(term['text'] or '', is_item=True))}</p>"
        text = inline(self._paragraph(line, is_item=self.is_attached))
        if (label := _ADMONITION.match(text)) and text.startswith(":", label.end()):
            text = label[1].capitalize() + text[label.end() :]
        return f"<p>{text}</p>"

    def _paragraph(self, first: str, is_item: bool = False) -> str:
        lines = [first]
        while self.at < len(self.lines) and (line := self.lines[self.at]):
            if line == "+" or _FENCE.fullmatch(line) or _OPTIONS.fullmatch(line):
                break
            if is_item and (_ITEM.fullmatch(line) or _TERM.fullmatch(line)):
                break
            lines.append(line)
            self.at += 1
        return "\n".join(lines)

    def _marker(self, item: re.Match[str]) -> str:
        if not item["dots"]:
            return f"{escape(item['number'])} " if item["number"] else ""
        level = len(item["dots"]) - 1
        self.numbers = {outer: number for outer, number in self.numbers.items() if outer <= level}
        last, style = self.numbers.get(level, (0, list(_NUMBER_FORMATS)[level]))
        if stated := next((name for name in _NUMBER_FORMATS if name in self.options), None):
            last, style = 0, stated
        number = int(start[1]) if (start := _START.search(self.options)) else last + 1
        self.numbers[level] = number, style
        return f"{numeral(number, _NUMBER_FORMATS[style])}. "

    def _delimited(self, fence: str) -> str:
        try:
            end = self.lines.index(fence, self.at)
        except ValueError:
            end = len(self.lines)
        body, self.at = self.lines[self.at : end], end + 1
        if fence[0] in "|!,:":
            return render_table(fence, self.options, body, self._cell)
        if fence[0] == "+" and not re.search("stem|math", self.options):
            return "\n".join(body)
        if (fence[0] in "-.+`" and fence != "--") or self.options.startswith("[source"):
            return _listing("\n".join(body))
        return render(body, self.depth + 1)

    def _cell(self, text: str) -> str:
        """On one line, `-` or `1. May` is a value and starts no list."""
        return render(text.split("\n"), self.depth + 1) if "\n" in text else inline(text)


def _heading(text: str, level: int) -> str:
    return f"<h{level}>{inline(text)}</h{level}>"


def _listing(code: str) -> str:
    return f"<pre>{escape(code)}</pre>"
