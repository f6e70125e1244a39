"""The tags of Liquid, Jinja, Nunjucks, Markdoc and Hugo in Markdown. None is run: each reads as its wording."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.utils import EnvType

from search.parsers.markdown.dialects import as_label

_TAG = re.compile(
    r"\{(?:%-?|\{-?[<%])\s*+(?P<name>/?\s?[\w./-]++)(?P<arguments>(?:[^{}]|\{\{[^{}]*+\}\}){0,2000}?)(?:-?%|[>%]\})\}"
    r"|\{\{-?\s*+(?:page\.(?:meta\.)?|\$frontmatter\.)(?P<field>\w+)\s*+-?\}\}"
)
_END_TAG = re.compile(r"\{(?:%-?|\{[<%])\s*+(?:end|/\s?)([\w./-]+)")
_CODE = r"^[ \t>]*+(?P<fence>```++|~~~++)(?s:.*?)(?:\n[ \t>]*+(?P=fence)|\Z)|(?<!`)`++[^`\n]*+`++"
_SPANNING = re.compile(
    rf"(?P<code>{_CODE})"
    r"|(?P<comment>\{%-? *comment *-?%\}(?s:(?!\{%-? *comment).)*?\{%-? *endcomment *-?%\}|\{#-?\s(?s:(?!\{#).)*?#\})"
    r"|^(?P<indent>[ \t]*+)\{(?:%-?|\{[<%]) *(?:highlight|codeblock)\b[^{}\n]*\}\}? *\n"
    r"(?P<listing>(?s:(?!\{[%{<]+ *(?:highlight|codeblock)).)*?)"
    r"\{(?:%-? *end|\{[<%] */ *)(?:highlight|codeblock)[^{}]*\}\}?"
    r"|(?P<address>\]\( *\{[%{][^{}\n]{0,300}[%}]\}(?:[^()\s{}]|\{\{[^{}\n]{0,300}\}\}){0,300} *\))",
    re.MULTILINE,
)
_WORDING = re.compile(
    r"""\b(?:title|caption|label|text|content|summary|header|heading)\s*[=:]\s*(?:"([^"]+)"|'([^']+)')"""
    r"""|[=:]\s*"[^"]*"|(?<!\S)"(?![^"\s]*(?:/|\.\w{2,4}"))([^"]+)"|"[^"]*\""""  # no path, and no other option's value
)
_LOGIC = {"assign", "capture", "case", "extends", "for", "from", "if", "import", "macro", "set", "unless", "with"}
_ALTERNATIVES = {"elif", "else", "elseif", "elsif", "when"}


def plugin(markdown: MarkdownIt) -> None:
    markdown.core.ruler.after("normalize", "spanning_tags", _spanning_tags)
    markdown.core.ruler.before("inline", "tags_in_html", _tags_in_html)
    markdown.inline.ruler.push("template_tag", _template_tag)


def _spanning_tags(state: StateCore) -> None:
    """Comments, listings and addresses, which Markdown's own rules would take apart."""

    def rewrite(found: re.Match[str]) -> str:
        if found["listing"] is not None:
            return f"{found['indent']}~~~~~~\n{found['listing'].rstrip()}\n{found['indent']}~~~~~~\n"
        return found["code"] or ("]()" if found["address"] else "")

    state.env["closed_tags"] = set(_END_TAG.findall(state.src))
    if "{" in state.src:
        state.src = _SPANNING.sub(rewrite, state.src)


def _tags_in_html(state: StateCore) -> None:
    def rewrite(tag: re.Match[str]) -> str:
        shown = None if tag["name"] in ("raw", "endraw") else _shown(tag, state.env)
        return tag[0] if shown is None else escape(shown)

    for token in state.tokens:
        if token.type == "html_block" and "<pre" not in token.content and "<code" not in token.content:
            token.content = _TAG.sub(rewrite, token.content)


def _template_tag(state: StateInline, silent: bool) -> bool:
    if not (tag := _TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        shown = _shown(tag, state.env)
        state.push("text", "", 0).content = tag[0] if shown is None else shown
    state.pos = tag.end()
    return True


def _shown(tag: re.Match[str], env: EnvType) -> str | None:
    """None if the tag itself is shown: a bare one in a sentence may be what the text is about."""
    name, arguments = tag["name"] or "", tag["arguments"] or ""
    is_closed = name in env["closed_tags"]
    if name == "endraw" or (name == "raw" and is_closed):
        env["is_raw"] = name == "raw"
        return ""
    if env.get("is_raw"):
        return None
    if tag["field"]:
        return str(env["fields"][tag["field"]]) if tag["field"] in env["fields"] else None
    before, after = tag.string[max(tag.start() - 1, 0) : tag.start()], tag.string[tag.end() : tag.end() + 1]
    is_alone = before in ("", "\n") and after in ("", "\n")
    if name in _ALTERNATIVES and env["closed_tags"] & _LOGIC:
        return "" if is_alone else " / "
    if not (is_closed or is_alone or '"' in arguments or name.startswith(("end", "/"))):
        return None
    if name in ("include", "include_relative", "include-markdown", "readfile") and arguments.split():
        env["included"].append(arguments.split()[0].removeprefix("file=").strip("\"'"))
    wordings = ["".join(groups) for groups in _WORDING.findall(arguments) if any(groups)]
    if name in _LOGIC or not wordings:
        return " " if before.isdigit() and after.isdigit() else ""
    if len(wordings) == 2 and wordings[0].replace("-", " ").lower() in wordings[1].lower():
        del wordings[0]  # a link's target, which its label repeats
    return f"{as_label(wordings[0])} " if is_closed else " ".join(wordings)
