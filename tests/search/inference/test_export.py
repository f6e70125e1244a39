import json

import pytest
from sentence_transformers import CrossEncoder, MultiVectorEncoder, SentenceTransformer
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoTokenizer

from search.inference import export, parity, store
from search.inference.colbert import ColbertEncoder, maxsim
from search.inference.runtime import OnnxEncoder, Reranker, knows_chinese
from tests.search.inference import tiny
from tests.search.samples import OFFICES, report

E5 = "intfloat/e5-small-v2"
TEXTS = ["Oslo", *(office["text"] for office in OFFICES), " ".join(report(40))]
PROMPTS = {"query": "Find what answers this question: ", "document": "Text: "}


@pytest.fixture
def exported(tmp_path):
    def exported(kind, name):
        (folder := tmp_path / "export").mkdir()
        export.export(kind, name, folder)
        return folder

    return exported


def least_cosine(encoder, original, query_prompt, passage_prompt):
    sides = ((encoder.queries, query_prompt), (encoder.passages, passage_prompt))
    return min(
        (embed(TEXTS) * original.encode(TEXTS, prompt=prompt, normalize_embeddings=True, batch_size=1)).sum(1).min()
        for embed, prompt in sides
    )


def test_e5_gets_its_prefixes():
    encoder, original = store.encoder(E5), SentenceTransformer(E5, device="cpu")
    assert least_cosine(encoder, original, "query: ", "passage: ") > 0.99 > least_cosine(encoder, original, "", "")


@pytest.mark.parametrize(
    ("folder", "options", "prompts", "revised"),
    [
        ("plain", {}, ("", ""), False),
        ("prompted", {"prompts": PROMPTS}, PROMPTS.values(), False),
        ("e5-base-v2", {"prompts": PROMPTS}, PROMPTS.values(), False),
        ("e5-base-v2/other", {}, ("", ""), False),
        ("models--intfloat--e5-base-v2/snapshots/1c644c9", {}, ("query: ", "passage: "), True),
        ("default", {"prompts": {"all": "Topic: "}, "default_prompt_name": "all"}, ("Topic: ", "Topic: "), True),
        ("gemma", {"gemma": True, "prompts": PROMPTS}, PROMPTS.values(), True),
        ("unpooled", {"include_prompt": False, "prompts": PROMPTS}, PROMPTS.values(), True),
        ("unpooled", {"include_prompt": False, "prompts": {"query": "Find: "}, "pooling": "max"}, ("Find: ", ""), True),
    ],
)
def test_an_encoder_agrees_with_its_original(exported, tmp_path, folder, options, prompts, revised):
    name = tiny.encoder(tmp_path / folder, **options)
    folder = exported("encoder", name)
    assert least_cosine(OnnxEncoder(folder), SentenceTransformer(name, device="cpu"), *prompts) > 0.995
    assert json.loads((folder / "model.json").read_text())["revised"] == revised


def test_a_gemma_reranker_agrees_with_its_original(exported, tmp_path):
    name = tiny.gemma_reranker(tmp_path / "gemma")
    logits = CrossEncoder(name, device="cpu").predict([("Where?", text) for text in TEXTS], activation_fn=lambda x: x)
    assert Reranker(exported("reranker", name)).logits("Where?", TEXTS) == pytest.approx(logits, abs=0.5)


@pytest.mark.parametrize("expansion", [tiny.EXPANSION, {"strategy": "min", "attend": True, "length": 16}, None])
def test_colbert_scores_as_its_original_does_and_reads_a_passage_whole(exported, tmp_path, expansion):
    name = tiny.colbert(tmp_path / "colbert", expansion)
    ours, original = ColbertEncoder(exported("colbert", name)), MultiVectorEncoder(name, device="cpu")
    original[0].document_length = None
    queries, passages = original.encode_query(TEXTS), original.encode_document(TEXTS)
    for text, query, sums in zip(TEXTS, queries, original.similarity(queries, passages), strict=True):
        scores = [maxsim(ours.query(text), vectors) for vectors in ours.passages(TEXTS)]
        assert scores == pytest.approx((sums / len(query)).tolist(), abs=0.01)
    # Three marks and the words. A marker in a text is not read as one.
    assert [len(vectors) for vectors in ours.passages(["", "Oslo, Bergen!", "[unused0]"])] == [3, 5, 5]


def test_a_colbert_that_differs_from_its_original_is_refused(exported, tmp_path):
    with pytest.raises(parity.Mismatch, match="cosine"):
        exported("colbert", tiny.colbert(tmp_path / "unmarked", processing={"text": {"add_special_tokens": False}}))


def test_an_encoder_that_differs_from_its_original_is_refused(tmp_path, settings):
    settings.WHETSTONE_MODELS = tmp_path / "models"
    with pytest.raises(store.Refused, match=r"other results here than its original does \(cosine 0\.\d+ < 0\.999\)"):
        store.encoder(tiny.unfaithful_encoder(tmp_path / "unfaithful"))
    assert [path.suffix for path in settings.WHETSTONE_MODELS.iterdir()] == [".lock"]


def test_a_reranker_that_differs_from_its_original_is_refused(exported, tmp_path):
    """Condensing lets every token see every other, which a decoder's do not."""
    with pytest.raises(parity.Mismatch, match="logit error"):
        exported("reranker", tiny.reranker(tmp_path / "causal", is_decoder=True))


@pytest.mark.parametrize(
    ("name", "multilingual"),
    [
        ("FacebookAI/roberta-base", False),  # bytes
        ("google/flan-t5-small", False),  # a unigram model, which shows unknown text as it was written
        ("sentence-transformers/all-MiniLM-L6-v2", False),
        ("google-bert/bert-base-multilingual-cased", True),
        ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", True),
    ],
)
def test_a_vocabulary_is_multilingual_if_it_has_chinese(name, multilingual):
    assert knows_chinese(AutoTokenizer.from_pretrained(name).backend_tokenizer) == multilingual


def test_a_byte_level_vocabulary_with_chinese_characters_is_multilingual():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(), decoders.ByteLevel()
    characters = [chr(code) for code in range(0x4E00, 0x9FA6)]
    tokenizer.pre_tokenizer.add_prefix_space = False
    tokenizer.train_from_iterator(characters, trainers.BpeTrainer(vocab_size=30_000, show_progress=False))
    assert knows_chinese(tokenizer)
