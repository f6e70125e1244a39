import json
from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from typing import Any, get_args

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand
from django.utils.text import Truncator

from search import limits
from search.core.passage import Passage
from search.core.question import Depth, Filters
from search.management.terminal import collection_named, stderr
from search.messages import Problem
from search.models import Run
from search.pipeline.answer import answerability
from search.runs import actions, execution
from search.runs.presentation import outline
from search.runs.presentation.plain_text import plain_text
from search.runs.presentation.related import related
from search.runs.serialization import as_json
from search.text.dates import parse_date
from search.text.language import is_chinese

_OPENING_CHARS = 160


class Command(BaseCommand):
    help = "Answer a question from a collection, with citations."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("question", metavar="QUESTION")
        parser.add_argument("--collection", required=True, metavar="SLUG")
        parser.add_argument("--json", action="store_true", help="print the whole run, as the API gives it")
        parser.add_argument("--depth", choices=get_args(Depth), default="auto")
        parser.add_argument("--limit", type=_limit, default=10, help="passages to list (default: 10)")
        parser.add_argument("--session", default="", help="any name; a question follows up the last one under it")
        parser.add_argument("--source", action="append", default=[], help="search only this document; repeatable")
        parser.add_argument("--after", type=_date, metavar="DATE", help="only documents dated on or after this")
        parser.add_argument("--before", type=_date, metavar="DATE", help="only documents dated on or before this")

    def handle(self, *, question: str, **options: Any) -> None:
        collection = collection_named(options["collection"])
        filters = Filters(tuple(options["source"]), (), options["after"], options["before"]) or None
        chosen = {name: options[name] for name in ("session", "depth", "limit")}
        try:
            run = actions.ask(actions.Asker(collection.owner), collection, question, filters=filters, **chosen)
        except ValidationError as error:
            raise Problem("%(why)s", why=error.messages[0]) from None
        execution.execute(run)
        shown = as_json(run)
        if run.status == Run.Status.FAILED:
            raise Problem("%(why)s", why=shown["notices"][-1])
        if options["json"]:
            self.stdout.write(json.dumps(shown, ensure_ascii=False, indent=2))
            return
        for notice in shown["notices"]:
            stderr.print(notice)
        self.stdout.write(_refusal(run) if run.record.abstained else _answer(run, shown))


def _refusal(run: Run) -> str:
    chinese = is_chinese(run.question)
    text = "这些文档中没有答案。" if chinese else "The answer is not in these documents."
    if missing := ", ".join(answerability.unanswered_phrases(run.record)):
        text += f"\n最接近的段落没有提到：{missing}" if chinese else f"\nThe nearest passages say nothing of: {missing}"
    if nearest := [item.passage for item in run.record.evidence or () if not item.deleted][: answerability.NEAREST]:
        text += "\n\n最接近的段落：" if chinese else "\n\nNearest passages:"
    for passage in nearest:
        body = next((passage.text[part.start :] for part in passage.parts if part.kind != "heading"), passage.text)
        text += f"\n- {_section(passage)}\n  {Truncator(' '.join(body.split())).chars(_OPENING_CHARS)}"
    return text


def _answer(run: Run, shown: dict[str, Any]) -> str:
    numbers: dict[str, int] = {}

    def marks(statement: outline.Statement) -> str:
        if statement.sentence.unsupported:
            return " [no source]"
        places = dict.fromkeys(_place(span.passage, span.passage.page_at(span.start)) for span in statement.spans)
        return (" " + "".join(f"[{numbers.setdefault(place, len(numbers) + 1)}]" for place in places)).rstrip()

    text, chinese = plain_text(run, marks), is_chinese(run.question)
    if run.record.from_memory:
        return f"{text}\n\nFrom the language model's memory, not from your documents."
    sources = {item["passage"]: item["source"] for item in shown["evidence"]}
    dates = {item["passage"]: f", {item['date']}" if item["date"] else "" for item in shown["evidence"]}
    for conflict in shown["conflicts"]:
        text += "\n\n来源之间有分歧：" if chinese else "\n\nThe sources disagree:"
        for side in conflict["sides"]:
            places = (sources[citation["passage"]] + dates[citation["passage"]] for citation in side["citations"])
            text += f"\n- {side['value']} ({'; '.join(dict.fromkeys(places))})"
    if numbers:
        text += "\n\n" + "\n".join(f"[{number}] {place}" for place, number in numbers.items())
    if further := related(run.record):
        text += "\n\n相关章节：" if chinese else "\n\nRelated sections:"
        text += "".join(f"\n- {_section(passage)}" for passage in further)
    return text


def _place(passage: Passage, page: int | None) -> str:
    return f"{passage.source}, p. {page}" if page else passage.source


def _section(passage: Passage) -> str:
    return f"{outline.SEPARATOR.join(outline.path_of(passage))} ({_place(passage, passage.page)})"


def _limit(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= limits.PASSAGES_LISTED):
        raise ArgumentTypeError(f"give a number from 1 to {limits.PASSAGES_LISTED}")
    return int(text)


def _date(text: str) -> date:
    try:
        return parse_date(text)
    except Problem as problem:
        raise ArgumentTypeError(str(problem)) from None
