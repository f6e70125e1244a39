"""Real architectures with seeded random weights, saved as sentence-transformers folders."""

import string

import torch
import transformers
from sentence_transformers import MultiVectorEncoder, SentenceTransformer
from sentence_transformers.multi_vector_encoder.modules import MultiVectorMask
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling, Transformer

from search.index.choice import ENGLISH

WIDTH, TOKEN_WIDTH = 64, 32
EXPANSION = {"strategy": "fixed", "attend": False, "length": 32}
_SIZES = {"hidden_size": WIDTH, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2}
_GEMMA = {"num_key_value_heads": 1, "head_dim": 32, "sliding_window": 32, "use_bidirectional_attention": True}


def _save(folder, architecture, **config):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENGLISH.encoder)
    architecture(architecture.config_class(vocab_size=len(tokenizer), **_SIZES, **config)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def encoder(folder, gemma=False, pooling="mean", include_prompt=True, processing=None, **options):
    weights = _save(folder, transformers.Gemma3TextModel, **_GEMMA) if gemma else _save(folder, transformers.BertModel)
    modules = [
        Transformer(weights, max_seq_length=256, processing_kwargs=processing),
        Pooling(WIDTH, pooling, include_prompt=include_prompt),
    ]
    SentenceTransformer(modules=modules, device="cpu", **options).save(str(folder), create_model_card=False)
    return str(folder)


def unfaithful_encoder(folder):
    """Its original adds no special tokens, which an export does not know of."""
    return encoder(folder, processing={"text": {"add_special_tokens": False}})


def colbert(folder, expansion=EXPANSION, processing=None):
    """With markers that are special tokens, as the published checkpoints have."""
    weights, markers = _save(folder, transformers.BertModel), {"query": "[unused0] ", "document": "[unused1] "}
    transformer = Transformer(weights, query_expansion=expansion, document_length=20, processing_kwargs=processing)
    transformer.tokenizer.add_special_tokens({"additional_special_tokens": ["[unused0]", "[unused1]"]})
    modules = [
        transformer,
        Dense(WIDTH, TOKEN_WIDTH, False, torch.nn.Identity(), module_input_name="token_embeddings"),
        MultiVectorMask(list(string.punctuation)),
        Normalize(module_input_name="token_embeddings"),
    ]
    MultiVectorEncoder(modules=modules, device="cpu", prompts=markers).save(str(folder), create_model_card=False)
    return str(folder)


def reranker(folder, architecture=transformers.BertForSequenceClassification, **config):
    return _save(folder, architecture, num_labels=1, initializer_range=0.2, **config)


def gemma_reranker(folder):
    return reranker(folder, transformers.Gemma3TextForSequenceClassification, pad_token_id=0, **_GEMMA)
