"""A docutils tree as plain HTML. Its own writer needs transforms, and adds labels and messages of its own."""

from html import escape

from docutils import nodes

from search.parsers import limits

_TAGS = {
    "bullet_list": "ul", "doctest_block": "pre", "list_item": "li", "literal_block": "pre", "row": "tr",
    "tbody": "tbody", "tgroup": "table", "thead": "thead",
}  # fmt: skip
_UNSHOWN = (nodes.comment, nodes.footnote_reference, nodes.substitution_definition, nodes.colspec, nodes.pending)
_LIST_TYPES = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}


class Renderer:
    def __init__(self, document: nodes.document) -> None:
        self.substitutions = {name.lower(): node for name, node in document.substitution_defs.items()}
        self.expanded: dict[str, str] = {}
        self.length = 0  # of what substitutions have added

    def render(self, node: nodes.Node, level: int = 0) -> str:
        """`level` counts the sections around the node."""
        if not isinstance(node, nodes.Element):
            return escape(node.astext())
        if isinstance(node, _UNSHOWN):
            return ""
        if isinstance(node, nodes.raw):
            return node.astext()
        if isinstance(node, nodes.system_message):
            return self._rejected(node)
        if isinstance(node, nodes.substitution_reference):
            return self._substitute(node)
        if isinstance(node, nodes.field | nodes.option_list_item):
            return self._named(node)
        inner = self._children(node, level + isinstance(node, nodes.section))
        tag, attributes = _TAGS.get(node.tagname, "div"), ""
        if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
            tag = f"h{min(level, 6)}"
        elif isinstance(node, nodes.enumerated_list):
            tag, attributes = "ol", f' start="{node.get("start", 1)}" type="{_LIST_TYPES.get(node["enumtype"], 1)}"'
        elif isinstance(node, nodes.entry):
            tag, attributes = "td", f' colspan="{node.get("morecols", 0) + 1}" rowspan="{node.get("morerows", 0) + 1}"'
        elif isinstance(node, nodes.line):
            return f"{inner}<br>"
        elif isinstance(node, nodes.label):
            return f"<div>{inner}</div>" if isinstance(node.parent, nodes.citation) else ""
        elif isinstance(node, nodes.citation_reference):
            return f"[{inner}]"
        elif isinstance(node, nodes.Inline):
            tag = node.get("html_tag", "span")
        return f"<{tag}{attributes}>{inner}</{tag}>"

    def _children(self, node: nodes.Node, level: int = 0) -> str:
        return "".join([self.render(child, level) for child in node.children])

    def _named(self, node: nodes.Element) -> str:
        """A field or an option, with its name before its first paragraph. `:orphan:` and the like have none."""
        name, body = escape(node[0].astext()), self._children(node[1])
        if not body:
            return ""
        return body.replace("<div>", f"<div>{name}: ", 1) if body.startswith("<div>") else f"<div>{name}:</div>{body}"

    def _substitute(self, reference: nodes.Element) -> str:
        name = reference["refname"].lower()
        if name not in self.expanded:
            self.expanded[name] = f"|{escape(reference.astext())}|"  # if it is undefined, or refers to itself
            if name in self.substitutions:
                self.expanded[name] = self._children(self.substitutions[name])
        self.length += len(self.expanded[name])
        limits.check_text_length(self.length)
        return self.expanded[name]

    def _rejected(self, message: nodes.Element) -> str:
        """What docutils could not parse, such as a table whose rules do not line up, stays as it is written."""
        is_dropped = message["level"] >= 3 or "Title" not in message[0].astext()
        sources = [child for child in message.children if isinstance(child, nodes.literal_block)]
        return "".join(map(self.render, sources)) if is_dropped else ""
