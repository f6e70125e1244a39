import json
from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from typing import Any, get_args

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand

from search import limits
from search.core.question import Depth, Filters
from search.management.terminal import collection_named, stderr
from search.messages import Problem
from search.models import Run
from search.runs import actions, execution
from search.runs.serialization import as_json
from search.text.dates import parse_date
from search.text.language import is_chinese


class Command(BaseCommand):
    help = "Answer a question from a collection, with citations."
    requires_system_checks = []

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
        self.stdout.write(_as_text(shown, [sentence.gap for sentence in run.record.sentences]))


def _as_text(run: dict[str, Any], gaps: list[str]) -> str:
    if run["answer"]["abstained"]:
        chinese, missing = is_chinese(run["question"]), ", ".join(run["answer"]["missing"])
        lacks = f"\n最接近的段落没有提到：{missing}" if chinese else f"\nThe nearest passages say nothing of: {missing}"
        refusal = "这些文档中没有答案。" if chinese else "The answer is not in these documents."
        return refusal + lacks if missing else refusal
    sources = {item["passage"]: item["source"] for item in run["evidence"]}
    numbers: dict[str, int] = {}
    text = ""
    for gap, sentence in zip(gaps, run["answer"]["sentences"], strict=True):
        places = (
            sources[citation["passage"]] + (f", p. {citation['page']}" if citation["page"] else "")
            for citation in sentence["citations"]
        )
        marks = "".join(f"[{numbers.setdefault(place, len(numbers) + 1)}]" for place in dict.fromkeys(places))
        text += f"{gap}{sentence['text']} {'[no source]' if 'unsupported' in sentence else marks}".rstrip()
    if run["answer"]["from_memory"]:
        return f"{text}\n\nFrom the language model's memory, not from your documents."
    dates = {item["passage"]: f", {item['date']}" if item["date"] else "" for item in run["evidence"]}
    for conflict in run["conflicts"]:
        text += "\n\n来源之间有分歧：" if is_chinese(run["question"]) else "\n\nThe sources disagree:"
        for side in conflict["sides"]:
            places = (sources[citation["passage"]] + dates[citation["passage"]] for citation in side["citations"])
            text += f"\n- {side['value']} ({'; '.join(dict.fromkeys(places))})"
    return text.strip() + "\n\n" + "\n".join(f"[{number}] {place}" for place, number in numbers.items())


def _limit(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= limits.PASSAGES_LISTED):
        raise ArgumentTypeError(f"give a number from 1 to {limits.PASSAGES_LISTED}")
    return int(text)


def _date(text: str) -> date:
    try:
        return parse_date(text)
    except Problem as problem:
        raise ArgumentTypeError(str(problem)) from None
