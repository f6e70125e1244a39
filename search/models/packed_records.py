"""The short form in which a run's record is stored. A record that was stored whole unpacks as it is.

- A listed passage has no `text` or `context`. Its row has them, and stays for as long as a run lists it.
- A citation of such a passage has a `span` in place of its quote. A sentence that is just its quote has no `text`.
- Scores, features and offsets, which PostgreSQL compresses poorly, are deflated in columns, apart from the JSON. All
  words stay in the JSON, where SQL can find them.
"""

import zlib
from collections.abc import Mapping, Set
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

Json = dict[str, Any]

_SCORES = ("score", "signals", "shares")


class Words(NamedTuple):
    text: str
    context: str


def pack(record: Json, referenced: Set[int]) -> tuple[Json, bytes]:
    """The JSON and the numbers. `referenced` are the passages whose rows have the same words as the record."""
    evidence, searches = record["evidence"] or [], record["searches"]
    texts = {passage["id"]: passage["text"] for passage in _listed(record) if passage["id"] in referenced}
    scored = [*evidence, *(hit for search in searches for hit in search["hits"])]
    numbers = {
        "hits": [[hit["passage"] for hit in search["hits"]] for search in searches],
        "parts": [item["passage"]["parts"] for item in evidence],
        "score": [one["score"] for one in scored],
        "signals": _columns([one["signals"] for one in scored]),
        "shares": _columns([one["shares"] for one in scored]),
    }

    def short(item: Json) -> Json:
        elsewhere = ("parts", *(Words._fields if item["passage"]["id"] in referenced else ()))
        return _without(item, *_SCORES) | {"passage": _without(item["passage"], *elsewhere)}

    shortened = {
        "evidence": record["evidence"] and [short(item) for item in evidence],
        "searches": [_without(search, "hits") for search in searches],
        "sentences": [_with_spans(sentence, texts) for sentence in record["sentences"]],
    }
    return record | shortened | {"packed": True}, zlib.compress(to_json(numbers))


def references(stored: Json) -> dict[int, int]:
    """The passages whose words `unpack` needs, each with its document."""
    return {passage["id"]: passage["document"] for passage in _listed(stored) if "text" not in passage}


def unpack(stored: Json, deflated: bytes, words: Mapping[int, Words]) -> Json:
    if "packed" not in stored:
        return stored
    numbers = from_json(zlib.decompress(deflated))

    scored = (  # the evidence, and then each search's hits
        {"score": score, "signals": _row(numbers["signals"], at), "shares": _row(numbers["shares"], at)}
        for at, score in enumerate(numbers["score"])
    )

    def whole(item: Json, parts: list[Any]) -> Json:
        own = {} if "text" in item["passage"] else words[item["passage"]["id"]]._asdict()
        return item | next(scored) | {"passage": item["passage"] | own | {"parts": parts}}

    evidence = stored["evidence"] and list(map(whole, stored["evidence"], numbers["parts"]))
    hits = [[next(scored) | {"passage": pk} for pk in found] for found in numbers["hits"]]
    return _without(stored, "packed") | {
        "evidence": evidence,
        "searches": [search | {"hits": own} for search, own in zip(stored["searches"], hits, strict=True)],
        "sentences": [_with_quotes(sentence, words) for sentence in stored["sentences"]],
    }


def _columns(rows: list[dict[str, float]]) -> dict[str, list[float | None]]:
    return {name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)}


def _row(columns: Mapping[str, list[float | None]], at: int) -> dict[str, float]:
    return {name: value for name, column in columns.items() if (value := column[at]) is not None}


def _with_spans(sentence: Json, texts: Mapping[int, str]) -> Json:
    def short(citation: Json) -> Json:
        if citation["passage"] not in texts or (start := texts[citation["passage"]].find(citation["quote"])) < 0:
            return citation
        return {"passage": citation["passage"], "span": [start, start + len(citation["quote"])]}

    citations = sentence["citations"]
    is_quote = bool(citations) and sentence["text"] == citations[0]["quote"]
    return (_without(sentence, "text") if is_quote else sentence) | {"citations": list(map(short, citations))}


def _with_quotes(sentence: Json, words: Mapping[int, Words]) -> Json:
    def whole(citation: Json) -> Json:
        if "span" not in citation:
            return citation
        return {"passage": citation["passage"], "quote": words[citation["passage"]].text[slice(*citation["span"])]}

    citations = list(map(whole, sentence["citations"]))
    return sentence | {
        "citations": citations,
        "text": sentence["text"] if "text" in sentence else citations[0]["quote"],
    }


def _listed(record: Json) -> list[Json]:
    return [item["passage"] for item in record.get("evidence") or ()]


def _without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}
