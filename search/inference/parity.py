"""Parity check: a traced model, served as usual but with fp32 matrices, must give what the original gives."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from search.inference.colbert import ColbertEncoder
from search.inference.prompts import Prompts
from search.inference.runtime import EntailmentModel, OnnxEncoder, Reranker
from search.inference.token_merging import FEWEST_ANCHORS

MIN_COSINE = 0.999
MAX_LOGIT_ERROR = 0.1

_QUESTION = "When does the Oslo ferry leave?"
_TEXTS = (
    "Ferry",
    "The first ferry leaves Oslo at 6:30.",
    "Café prices: €4 for TEA.",
    "渡轮六点开。",
    " ".join(f"Lifeboat {number} holds {3 * number} people." for number in range(120)),  # longer than any window
)

Check = Callable[[Path], None]  # of an export's folder; raises Mismatch


class Mismatch(Exception):
    pass


def encoder_check(original: Any, prompts: Prompts) -> Check:
    """The original is asked now, so that it can be freed before the check."""
    options = {"batch_size": 1, "normalize_embeddings": True, "show_progress_bar": False}
    queries = original.encode_query(list(_TEXTS), prompt=prompts.query, **options)
    passages = original.encode_document(list(_TEXTS), prompt=prompts.passage, **options)

    def check(folder: Path) -> None:
        export = OnnxEncoder(folder)
        products = np.concatenate([export.queries(_TEXTS) * queries, export.passages(_TEXTS) * passages])
        cosine = products.sum(1).min()
        if not cosine >= MIN_COSINE:  # NaN fails too
            raise Mismatch(f"cosine {cosine:.4f} < {MIN_COSINE}")

    return check


def colbert_check(original: Any) -> Check:
    options = {"batch_size": 1, "normalize_embeddings": True, "convert_to_numpy": True, "show_progress_bar": False}
    expected = [*original.encode_query(list(_TEXTS), **options), *original.encode_document(list(_TEXTS), **options)]

    def check(folder: Path) -> None:
        export = ColbertEncoder(folder)
        for ours, theirs in zip([*map(export.query, _TEXTS), *export.passages(_TEXTS)], expected, strict=True):
            if len(ours) != len(theirs):
                raise Mismatch(f"{len(ours)} token vectors for {len(theirs)}")
            cosine = (ours * theirs).sum(1).mean()
            if not cosine >= MIN_COSINE:
                raise Mismatch(f"cosine {cosine:.4f} < {MIN_COSINE}")

    return check


def reranker_check(original: Any, merges_tokens: bool) -> Check:
    """Token merging changes logits on purpose, so it is checked on texts that are too short for it."""
    texts = [text for text in _TEXTS if not merges_tokens or len(original.tokenizer.tokenize(text)) < FEWEST_ANCHORS]
    pairs = [(_QUESTION, text) for text in texts]
    logits = original.predict(pairs, batch_size=1, activation_fn=torch.nn.Identity(), show_progress_bar=False)

    def check(folder: Path) -> None:
        error = np.abs(Reranker(folder).logits(_QUESTION, texts) - logits).max()
        if not error <= MAX_LOGIT_ERROR:
            raise Mismatch(f"logit error {error:.2f} > {MAX_LOGIT_ERROR}")

    return check


def entailment_check(original: Any, labels: Sequence[str]) -> Check:
    pairs = [(_QUESTION, text) for text in _TEXTS]
    options = {"batch_size": 1, "activation_fn": torch.nn.LogSoftmax(-1), "show_progress_bar": False}
    expected = original.predict(pairs, **options)

    def check(folder: Path) -> None:
        export = EntailmentModel(folder)
        ours = [[getattr(export.infer(*pair), label) for label in labels] for pair in pairs]
        error = np.abs(ours - expected).max()
        if not error <= MAX_LOGIT_ERROR:
            raise Mismatch(f"logit error {error:.2f} > {MAX_LOGIT_ERROR}")

    return check
