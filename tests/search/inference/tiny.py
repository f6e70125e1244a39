"""Real architectures with seeded random weights, saved as sentence-transformers folders."""

import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

from search.index.choice import ENGLISH

WIDTH = 64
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


def reranker(folder, architecture=transformers.BertForSequenceClassification, **config):
    return _save(folder, architecture, num_labels=1, initializer_range=0.2, **config)


def gemma_reranker(folder):
    return reranker(folder, transformers.Gemma3TextForSequenceClassification, pad_token_id=0, **_GEMMA)
