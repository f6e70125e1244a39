import json

import pytest
from django.core.management import call_command

from tests.search.samples import OFFICES


@pytest.mark.django_db(transaction=True)
def test_a_hit_with_the_querys_own_id_is_ignored(tmp_path, capsys):
    """In ArguAna and Quora the questions are in the corpus, where each would find itself first."""
    query = {"_id": "q1", "text": "Whose canteen serves waffles?"}
    corpus = [query, *({"_id": office["source"], "text": office["text"]} for office in OFFICES)]
    (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, corpus)))
    (tmp_path / "queries.jsonl").write_text(json.dumps(query))
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels" / "test.tsv").write_text("q1\tbergen\t1\n")

    call_command("eval", tmp_path, "--config=depth=fast", "--json", output=tmp_path / "out")

    (figures,) = json.loads(capsys.readouterr().out)
    assert (figures["nDCG@10"], figures["MRR@10"]) == (1.0, 1.0)
    (run_file,) = (tmp_path / "out").iterdir()
    ranked = [line.split()[2] for line in run_file.read_text().splitlines()]
    assert ranked[0] == "bergen" and "q1" not in ranked
