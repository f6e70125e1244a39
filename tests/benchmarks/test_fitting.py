"""The commands that write the default weights."""

from benchmarks import citations
from benchmarks.defaults import same_need, unrelated
from search.text.language import is_chinese
from tests.benchmarks import data


def one_of_each(path):
    """A row for each split and language."""
    return list({(row["split"], is_chinese(row["question"])): row for row in data.read_lines(path)}.values())


def test_defaults(run, tmp_path, resize, written_weights):
    needs = [
        row | {"same": row["same"][:1], "different": row["different"][:1]} for row in one_of_each(same_need.WORDINGS)
    ]
    neighbours = {"same": ["maker of the lantern"], "different": ["who cleans the lantern"], "phrase": "made by"}
    neighbours |= {"corpus": "casual", "split": "train", "question": "who made the lantern", "source": "lantern"}
    resize(
        "defaults.same_need",
        WORDINGS=data.write_lines(tmp_path / "wordings.jsonl", needs),
        NEIGHBOURS=data.write_lines(tmp_path / "neighbours.jsonl", [neighbours]),
    )
    resize("defaults.unrelated", ENGLISH=unrelated.ENGLISH[:2])
    resize("defaults.carry", _TAUGHT=0.4)
    run("defaults", data.casual(tmp_path / "casual"))
    fitted = written_weights()
    kinds = {"ranking", "conversation", "follow_up", "key_sentence", "related", "carry", "same_need"}
    assert {model.partition("/")[0] for model in fitted} > kinds and fitted["ranking"]["dense"] > 0


def test_hops(run, tmp_path, written_weights):
    def chatty(thing, *_):
        yield f"Who made the {thing}, the one by the market?", [thing], {}

    multi, single = data.beir(tmp_path / "multi", data.two_hop), data.beir(tmp_path / "single", chatty)
    run("hops", "--multi-hop", multi, "--single-hop", single, "--sample", 2)
    assert written_weights().keys() == {"hop"} and written_weights()["hop"]["link"]


def test_citations(run, tmp_path, resize, written_weights):
    kept = {"faithful": 1, "changed": 1, "invented": 1, "no_claim": 1, "sources": 1}
    claims = [row | {kind: row[kind][:most] for kind, most in kept.items()} for row in one_of_each(citations.CLAIMS)]
    resize("citations", CLAIMS=data.write_lines(tmp_path / "claims.jsonl", claims))
    answers = (
        {"origin": "mtrag", "question": f"Who made the {thing}?", "sources": [text], "answer": f"{text} [1]"}
        for thing, text in list(data.DOCUMENTS.items())[:2]
    )
    output = run("citations", "--fit", "--answers", data.write_lines(tmp_path / "answers.jsonl", answers))
    assert written_weights() and "The other half: a mark on 0.00 of 1 faithful answers" in output
