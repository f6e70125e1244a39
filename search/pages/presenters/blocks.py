"""An answer's paragraphs, lists, tables and code as HTML."""

from collections.abc import Callable

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from search.pages.presenters import prose, tables
from search.pages.presenters.code import code_block
from search.runs.presentation.outline import Block, Line, Statement
from search.runs.presentation.tables import as_table

Marks = Callable[[Statement], SafeString]


def render(block: Block, marks: Marks, draft: str = "", streaming: bool = False, question: str = "") -> SafeString:
    first = block.lines[0]
    match block.form:
        case "flow":
            return prose.render([(said.sentence, marks(said)) for said in first.statements], draft, streaming)
        case "code":
            return code_block(first.text, marks=_marks(first, marks), key=first.key)
        case "heading":
            return format_html("<h3>{}</h3>", _words(first, marks))
        case "list":
            return _list(block, marks)
        case "rows":
            if not (table := as_table([line.text for line in block.lines])):
                return _list(block, marks)
            cited, keys = [_marks(line, marks) for line in block.lines], [line.key for line in block.lines]
            return tables.render(table, cited, keys, question)
        case "paragraph":
            return format_html("<p>{}</p>", _words(first, marks))


def _words(line: Line, marks: Marks) -> SafeString:
    pieces = []
    for at, statement in enumerate(line.statements):
        sentence = statement.sentence
        if sentence.origin == "user":
            words = prose.own_words(sentence.text)
        else:
            words = format_html('<{0} class="verbatim">{1}</{0}>', "mark" if sentence.key else "span", sentence.text)
        gap = mark_safe("<br>") if "\n" in sentence.gap else sentence.gap
        pieces.append((gap if at else "", words, marks(statement)))
    return format_html_join("", "{}{}{}", pieces)


def _marks(line: Line, marks: Marks) -> SafeString:
    return format_html_join("", "{}", ((marks(statement),) for statement in line.statements))


def _list(block: Block, marks: Marks) -> SafeString:
    items = format_html_join(
        "",
        "<li{}>{}</li>",
        (
            ("" if line.number is None else format_html(' value="{}"', line.number), _words(line, marks))
            for line in block.lines
        ),
    )
    is_ordered = any(line.number is not None for line in block.lines)
    return format_html('<{0} class="quoted">{1}</{0}>', "ol" if is_ordered else "ul", items)
