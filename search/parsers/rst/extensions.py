"""Stand-ins for every directive and role that a document names, so that each reads as its wording and none acts."""

import re
from typing import Any

from docutils import nodes
from docutils.parsers.rst import Directive, directives, roles, states
from docutils.parsers.rst.directives import tables
from docutils.statemachine import StringList

_NAME = r"\w++(?:[-.+:]\w++){0,10}"
_DIRECTIVE = re.compile(rf"(?:\.\.|\|) +({_NAME}) ?::")
_ROLE = re.compile(rf":({_NAME}):`|`:({_NAME}):")
_OPTION = re.compile(r":([\w-]+):(?: +(.*))?")
_SIGNATURE = re.compile(r"\w\(")
_TARGET = re.compile(r"(.*\S)\s+<[^<>]+>", re.DOTALL)

_OF_DOCUTILS = {"list-table", "replace", "table", "title", "unicode"}
_INCLUDES = {"include", "literalinclude", "mdinclude", "automodule", "autoclass", "autofunction", "autosummary"}
_UNSHOWN = set(
    "contents currentmodule default-domain default-role highlight image index meta module role sectnum "
    "tabularcolumns target-notes testcleanup testsetup toctree todo".split()
)
_LISTINGS = set(
    "code code-block code-cell code-tab doctest graphviz ipython math mermaid parsed-literal productionlist prompt "
    "sourcecode testcode testoutput".split()
)
_WRAPPERS = set("class cssclass container figure grid ifconfig only rst-class tab-set".split())  # less their argument
_LABELS = {
    **{
        name: f"{name.capitalize()}:"
        for name in "attention caution danger error hint important note tip warning".split()
    },
    "deprecated": "Deprecated since version",
    "seealso": "See also:",
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
}
_SHOWN_ROLES = {"del": "s", "strike": "s", "sub": "sub", "subscript": "sub", "sup": "sup", "superscript": "sup"}
_CODE_ROLES = {"code", "command", "file", "kbd", "literal", "math", "samp"}


def register(text: str) -> None:
    """docutils keeps one registry for the process. A name gets the same stand-in whichever document asks."""
    for name in set(map(str.lower, _DIRECTIVE.findall(text))) - _OF_DOCUTILS:
        directives.register_directive(name, _CsvTable if name == "csv-table" else _AnyDirective)
    for name in {"".join(groups).lower() for groups in _ROLE.findall(text)}:
        roles.register_local_role(name, _any_role)


class _CsvTable(tables.CSVTable):
    def run(self) -> Any:
        if source := self.options.get("file") or self.options.get("url"):
            self.state.document["included"].append(source)
            return []
        return super().run()


class _AnyDirective(Directive):
    has_content = True  # with its argument and options, since it declares none

    def run(self) -> list[nodes.Node]:
        name = self.name.lower()
        argument, options, body = self._parts()
        if name in _INCLUDES or (name == "raw" and options.keys() & {"file", "url"}):
            source = options.get("file") or options.get("url") or argument
            if source and not source.startswith("<"):  # docutils' own lists of characters
                self.state.document["included"].append(source)
            argument = ""
        if name == "raw":
            return [nodes.raw("", "\n".join(body) if argument == "html" else "")]
        if isinstance(self.state, states.SubstitutionDef):  # a picture, or a value that only a build knows
            return [nodes.inline("", "" if name == "image" else f"|{self.state.parent['names'][0]}|")]
        if name in _UNSHOWN or (name == "only" and argument in ("never", "comment")):
            return []
        box = nodes.container()
        if name in _LISTINGS:
            box += nodes.paragraph("", options.get("caption", ""))
            box += nodes.literal_block("", "\n".join([argument if name == "math" else "", *body]).strip("\n"))
            return [box]
        opening = " ".join(filter(None, (_LABELS.get(name), "" if name in _WRAPPERS else argument)))
        if name in _LABELS or not _SIGNATURE.search(opening):
            box += nodes.paragraph("", "", *self.state.inline_text(opening, self.lineno)[0])
        else:
            box += nodes.literal_block("", opening)
        for option in ("type", "value", "default"):
            if options.get(option):
                box += nodes.paragraph("", f"{option}: {options[option]}")
        self.state.nested_parse(body, self.content_offset, box)
        return [box]

    def _parts(self) -> tuple[str, dict[str, str], StringList]:
        """The argument starts on the directive's own line, and options follow it without a blank line."""
        first, _, rest = self.block_text.partition("\n")
        has_argument = bool(first.partition("::")[2].strip())
        lines, at = self.content, 0
        while has_argument and at < len(lines) and lines[at].strip() and not _OPTION.fullmatch(lines[at]):
            at += 1
            if self.name.lower() in _LISTINGS:
                break
        argument, options = "\n".join(lines[:at]), {}
        if rest.partition("\n")[0].strip():
            while at < len(lines) and (option := _OPTION.fullmatch(lines[at])):
                options[option[1]] = option[2] or ""
                at += 1
        return argument, options, lines[at:]


def _any_role(name: str, _source: str, text: str, *_arguments: Any, **_options: Any) -> tuple[list[Any], list[Any]]:
    name = name.lower()
    text = nodes.unescape(text, restore_backslashes=name in _CODE_ROLES)
    if name in ("pep", "rfc"):
        text = f"{name.upper()} {text}"
    elif name not in _CODE_ROLES:
        if labelled := _TARGET.fullmatch(text):
            text = labelled[1]
        elif re.fullmatch(r"~[^\W\d][\w.]*(?:\(\))?", text):
            text = text[1:].rpartition(".")[2]
    return [nodes.inline("", text, html_tag=_SHOWN_ROLES.get(name, "span"))], []
