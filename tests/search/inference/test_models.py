import numpy as np
import pytest

from search.index.choice import ENGLISH, MULTILINGUAL
from search.inference import store
from tests.search.samples import CHINESE, OFFICES, report

TEXTS = [*(each["text"] for each in OFFICES), " ".join(report(5))]
QUESTION = "When was the gauge of station 3 replaced?"


def test_int8_vectors_agree_with_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    exact = SentenceTransformer(ENGLISH.encoder, device="cpu").encode(TEXTS)
    assert (store.encoder(ENGLISH.encoder).passages(TEXTS) * exact).sum(1).min() > 0.985


def test_the_reranker_is_exact_without_condensing_and_close_with_it():
    import torch
    from sentence_transformers import CrossEncoder

    from search.inference.token_merging import TokenMergingReranker

    model = CrossEncoder(ENGLISH.reranker, device="cpu")
    exact = model.predict([(QUESTION, text) for text in TEXTS], activation_fn=torch.nn.Identity())
    pair = model.tokenizer(QUESTION, TEXTS[-1], return_tensors="pt")
    with torch.no_grad():
        whole = TokenMergingReranker(model.transformers_model, [1.0] * 6)
        logit = whole(pair["input_ids"], pair["token_type_ids"], (pair["token_type_ids"] == 0).sum())
    assert float(logit) == pytest.approx(exact[-1], abs=0.001)
    assert store.reranker(ENGLISH.reranker).scores(QUESTION, TEXTS) == pytest.approx(exact, abs=1.0)


def test_a_vector_does_not_depend_on_its_neighbours():
    encoder = store.encoder(ENGLISH.encoder)
    assert np.array_equal(encoder.passages(TEXTS)[2], encoder.passages(TEXTS[2:3])[0])


@pytest.mark.parametrize(("pair", "special"), [(ENGLISH, "[SEP]"), (MULTILINGUAL, "</s>")])
def test_any_text_is_ordinary_text(pair, special):
    encoder, reranker = store.encoder(pair.encoder), store.reranker(pair.reranker)
    odd = ["", special, "word " * 5000, "a " * 300, "\u200b"]
    assert encoder.count([special])[0] > 1
    assert np.linalg.norm(encoder.passages(odd), axis=1) == pytest.approx(1, abs=0.001)
    assert np.isfinite(reranker.scores("why " * 900, odd)).all()


def test_only_the_multilingual_models_read_chinese():
    text = CHINESE[0]["text"]
    assert not store.encoder(ENGLISH.encoder).reads(text)
    assert store.encoder(MULTILINGUAL.encoder).reads(text)
    tea, books = store.reranker(MULTILINGUAL.reranker).scores("茶厂的厂长是谁？", [each["text"] for each in CHINESE])
    assert tea > books + 3


def test_a_stock_model_keeps_the_folder_that_it_had_in_format_1():
    """So a machine with no network still has its models after an upgrade."""
    assert store.folder("encoder", ENGLISH.encoder).name == "all-minilm-l6-v2-64a90aba21"
    former = MULTILINGUAL._replace(encoder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    for pair in (ENGLISH, former):
        for kind, name in pair._asdict().items():
            assert store.folder(kind, name) == store.folder(kind, name, 1)
