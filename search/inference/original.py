"""A model as sentence-transformers runs it, which is what an export must agree with."""

import re
from pathlib import Path
from typing import Any

import torch
from sentence_transformers import CrossEncoder, MultiVectorEncoder, SentenceTransformer

from search.inference.prompts import Prompts, prompts_by_name

LONGEST_WINDOW = 512
_CLASSES = {
    "encoder": SentenceTransformer,
    "reranker": CrossEncoder,
    "nli": CrossEncoder,
    "colbert": MultiVectorEncoder,
}
_LOADING = {"device": "cpu", "model_kwargs": {"attn_implementation": "eager", "dtype": torch.float32}}
_SNAPSHOT = re.compile(r"/snapshots/\w+/?$")  # in the hub's cache, the folder above has the model's name


def load(kind: str, name: str) -> Any:
    model: Any = _CLASSES[kind](name, **_LOADING)
    model.max_seq_length = min(model.max_seq_length, LONGEST_WINDOW)
    if not isinstance(model, CrossEncoder):
        model.truncate_dim = None  # a Matryoshka model's vectors are kept whole
    if kind == "colbert":
        model[0].document_length = model.max_seq_length  # a checkpoint's own limit may cut a passage short
    return model.eval()


def declared_prompts(encoder: Any) -> Prompts:
    prompts = encoder.prompts
    return Prompts(prompts.get("query") or "", prompts.get("document") or prompts.get("passage") or "")


def prompts_of(encoder: Any, name: str) -> Prompts:
    """Its own for questions and passages, else its default one, else those of its family."""
    if any(declared := declared_prompts(encoder)):
        return declared
    if default := encoder.prompts.get(encoder.default_prompt_name):
        return Prompts(default, default)
    return prompts_by_name(Path(_SNAPSHOT.sub("", name)).name)
