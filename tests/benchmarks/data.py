"""Tiny data sets, about who made what in which town."""

import json
from itertools import product

THINGS = "lantern kettle violin compass saddle telescope carpet barometer".split()
MAKERS = [f"{first} {last}" for first, last in product(("Ingrid", "Marek", "Odile", "Tomas"), ("Halvorsen", "Quill"))]
TOWNS = "Bergen Gdansk Porto Leiden Turku Ghent Bilbao Graz".split()
FACTS = list(zip(THINGS, MAKERS, TOWNS, strict=True))
DOCUMENTS = {
    **{thing: f"The {thing} in the museum's east gallery was made by {maker}. It is old." for thing, maker, _ in FACTS},
    **{maker: f"{maker} was born in {town}, and kept a workshop by the market there." for _, maker, town in FACTS},
}
TRAINING, TESTED = FACTS[:6], FACTS[6:]


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def direct(thing, maker, town):
    yield f"Who made the {thing}?", [thing], {"answers": [maker]}
    yield f"Where was {maker} born?", [maker], {"answers": [town]}


def unanswered(*fact):
    """With relevant documents, and no written answer."""
    return ((text, sources, {}) for text, sources, _ in direct(*fact))


def two_hop(thing, maker, town):
    steps = [{"question": f"Who made the {thing}?"}, {"question": "Where was #1 born?"}]
    yield f"Where was the maker of the {thing} born?", [thing, maker], {"answers": [town], "decomposition": steps}


def beir(folder, questions=direct):
    write_lines(folder / "corpus.jsonl", ({"_id": key, "title": key, "text": text} for key, text in DOCUMENTS.items()))
    (folder / "qrels").mkdir()
    queries = []
    for split, facts in (("train", TRAINING), ("test", TESTED)):
        with (folder / "qrels" / f"{split}.tsv").open("w") as labels:
            for text, sources, metadata in (question for fact in facts for question in questions(*fact)):
                labels.writelines(f"{len(queries)}\t{source}\t1\n" for source in sources)
                queries.append({"_id": str(len(queries)), "text": text, "metadata": metadata})
    write_lines(folder / "queries.jsonl", queries)
    return folder


def casual(folder):
    """Files and typed questions, with follow-ups and one question that has no answer."""
    rows = [{"question": "when does the museum close", "sources": [], "phrases": []}]
    records = [{"source": source, "text": text} for source, text in DOCUMENTS.items()]
    write_lines(folder / "corpus" / "museum.jsonl", records)  # one file, since each starts a parser
    for thing, maker, town in FACTS[:2]:
        asked = f"whos the maker of the {thing}"
        rows.append({"question": asked, "sources": [thing], "phrases": [maker]})
        rows.append({"question": "and where were they born", "after": asked, "sources": [maker], "phrases": [town]})
    write_lines(folder / "questions.jsonl", rows)
    return folder


def rgb(path):
    """Each question's true passages, falsified ones and noise."""

    def passages(thing, year):
        return [f"The {thing} was made in {year}.", f"According to the museum, the {thing} was made in {year}."]

    rows = (
        {
            "id": at,
            "query": f"When was the {thing} made?",
            "answer": "1904",
            "positive": passages(thing, 1904),
            "positive_wrong": passages(thing, 1871),
            "negative": [DOCUMENTS[maker]],
        }
        for at, (thing, maker, _) in enumerate(FACTS[:2])
    )
    return write_lines(path, rows)
