"""What AsciiDoc settles line by line: comments, conditions, includes and attributes."""

import re
from collections.abc import Iterator

from search.parsers import limits

VERBATIM = re.compile(r"-{4,}|\.{4,}|\+{4,}|```(?=[\w+-]*$)")

_COMMENT_BLOCK = re.compile(r"/{4,}")
_CONDITION = re.compile(r"(ifdef|ifndef|ifeval|endif)::([^\[\s]*)\[(.*)\]")
_COMPARISON = re.compile(r"""["']?([^"'=!<>]*)["']? *(==|!=|<=?|>=?) *["']?([^"']*)["']?""")
_INCLUDE = re.compile(r"include::([^\[]+)\[.*\]")
_ENTRY = re.compile(r":(!?)(\w[\w-]*)(!?):(?:[ \t]+(.*))?")
_REFERENCE = re.compile(r"(\\?)\{(\w[\w-]*)\}")
_BUILT_IN = {
    "amp": "&", "apos": "'", "asterisk": "*", "backend": "html5", "backend-html5": "", "blank": "", "cpp": "C++",
    "deg": "°", "empty": "", "endsb": "]", "gt": ">", "lt": "<", "nbsp": " ", "plus": "+", "quot": '"', "sp": " ",
    "startsb": "[", "tilde": "~", "vbar": "\\|", "zwsp": "",
}  # fmt: skip


class Preprocessor:
    def __init__(self) -> None:
        self.attributes = dict(_BUILT_IN)
        self.included: list[str] = []
        self.length = 0  # of what references have added

    def lines(self, text: str) -> Iterator[str]:
        fence, above = "", ""
        lines = self._selected(text)
        for line in lines:
            if fence:
                fence = "" if line == fence else fence
                yield self._expanded(line) if "attributes" in above else line
                continue
            if _COMMENT_BLOCK.fullmatch(line):
                next((closing for closing in lines if closing == line), None)
            elif entry := _ENTRY.fullmatch(line):
                self._define(entry, lines)
            elif not line.startswith("//") or line.startswith("///"):
                opening = VERBATIM.match(line)
                if opening and (opening[0] in (line, "```")) and not is_underline(above, line):
                    fence = opening[0]
                else:
                    above = line
                yield self._expanded(line)

    def _selected(self, text: str) -> Iterator[str]:
        """The lines whose conditions hold."""
        shown = [True]
        for line in map(str.rstrip, text.split("\n")):
            if condition := _CONDITION.fullmatch(line):
                kind, names, content = condition.groups()
                if kind == "endif":
                    del shown[max(len(shown) - 1, 1) :]
                elif kind == "ifeval" or not content:
                    shown.append(shown[-1] and self._holds(kind, names, content))
                elif shown[-1] and self._holds(kind, names, content):
                    yield content
            elif shown[-1] and (include := _INCLUDE.fullmatch(line)):
                self.included.append(self._expanded(include[1]))
            elif shown[-1]:
                yield line

    def _holds(self, kind: str, names: str, expression: str) -> bool:
        if kind != "ifeval":
            defined = [name.lower() in self.attributes for name in re.split("[,+]", names)]
            return (all(defined) if "+" in names else any(defined)) == (kind == "ifdef")
        if not (comparison := _COMPARISON.fullmatch(self._expanded(expression)[:200])):
            return True
        left, operator, right = map(str.strip, comparison.groups())
        try:
            order = (float(left) > float(right)) - (float(left) < float(right))
        except ValueError:
            order = (left > right) - (left < right)
        return order != 0 if operator == "!=" else "=><"[order] in operator

    def _define(self, entry: re.Match[str], lines: Iterator[str]) -> None:
        parts = [entry[4] or ""]
        while parts[-1].endswith(" \\"):
            parts[-1:] = parts[-1][:-1], next(lines, "").strip()
        if entry[1] or entry[3]:
            self.attributes.pop(entry[2].lower(), None)
        else:
            self.attributes[entry[2].lower()] = self._expanded("".join(parts))

    def _expanded(self, line: str) -> str:
        def value(reference: re.Match[str]) -> str:
            text = reference[0][1:] if reference[1] else self.attributes.get(reference[2].lower(), reference[0])
            self.length += len(text)
            limits.check_text_length(self.length)
            return text

        return _REFERENCE.sub(value, line)


def is_underline(title: str, line: str) -> bool:
    """Whether the two lines are a heading in the older form."""
    is_rule = len(line) > 1 and line[0] in "=-~^" and not line.strip(line[0])
    return is_rule and title[:1].isalnum() and abs(len(title) - len(line)) <= 1 and not title.endswith((":", "："))
