"""The fastest pipeline that a user would assemble in one process: int8 ONNX, bm25s and usearch. It stores nothing.

Each text runs unpadded on a core of its own, which was faster than padded batches. onnxruntime's transformer optimiser
gained nothing, and is left out.
"""

import logging
import os
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer
from usearch.index import Index, MetricKind, search

from benchmarks.hybrid import GRAPH_FROM, LISTED, Bm25, fuse
from search.core.vectors import Floats
from search.index.choice import Pair
from search.inference import original
from search.inference.runtime import thread_pool


class _Traced(torch.nn.Module):
    """An encoder's unit vector, or a cross-encoder's logit."""

    def __init__(self, model: Any, is_encoder: bool) -> None:
        super().__init__()
        self.model, self.is_encoder = model if is_encoder else model.transformers_model, is_encoder

    def forward(self, ids: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
        features = {"input_ids": ids, "attention_mask": torch.ones_like(ids), "token_type_ids": types}
        if self.is_encoder:
            return torch.nn.functional.normalize(self.model(features)["sentence_embedding"])[0]
        return self.model(**features).logits[0, 0]


class Int8Model:
    """Dynamic quantisation of the whole model, with no merging of tokens."""

    def __init__(self, kind: str, name: str) -> None:
        model = original.load(kind, name)
        self._tokenizer = Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str())
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(model.max_seq_length)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern = 1, False
        graph = _quantised(_Traced(model, kind == "encoder"), self._tokenizer.encode("A text to trace with.").ids)
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def run(self, inputs: Sequence[tuple[str, ...]]) -> Floats:
        """Each input is a text or a pair."""

        def one(texts: tuple[str, ...]) -> Floats:
            tokens = self._tokenizer.encode(texts[0], texts[1] if len(texts) > 1 else None)
            return self._session.run(None, {"ids": np.array([tokens.ids]), "types": np.array([tokens.type_ids])})[0]

        spread = thread_pool(os.getpid()).map if len(inputs) > 1 else map
        return np.array(list(spread(one, inputs)))


def _quantised(module: torch.nn.Module, sample: list[int]) -> bytes:
    ids, lengths = torch.tensor([sample]), {name: {1: "length"} for name in ("ids", "types")}
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"), torch.no_grad():
        graph = Path(folder, "model.onnx")
        inputs = ids, torch.zeros_like(ids)
        torch.onnx.export(
            module.eval(), inputs, graph, input_names=[*lengths], dynamic_axes=lengths, opset_version=17, dynamo=False
        )
        logging.disable(logging.WARNING)
        try:
            quantize_dynamic(graph, graph, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
        finally:
            logging.disable(logging.NOTSET)
        return graph.read_bytes()


class Peer:
    def __init__(self, pair: Pair) -> None:
        self._encoder, self._reranker = Int8Model("encoder", pair.encoder), Int8Model("reranker", pair.reranker)
        self._encoder.run([("warm",)])
        self._reranker.run([("warm", "warm")])

    def ingest(self, texts: Sequence[str]) -> None:
        self._texts, self._bm25 = texts, Bm25(texts)
        self._vectors, self._graph = self._encoder.run([(text,) for text in texts]), None
        if len(texts) >= GRAPH_FROM:
            self._graph = Index(ndim=self._vectors.shape[1], metric=MetricKind.IP, expansion_search=LISTED)
            self._graph.add(np.arange(len(texts)), self._vectors)

    def search(self, query: str, count: int, reranked: int = 0) -> list[int]:
        """The texts' places, best first. The cross-encoder orders the first `reranked`."""
        vector, listed = self._encoder.run([(query,)])[0], min(LISTED, len(self._texts))
        if self._graph is None:
            near = search(self._vectors, vector, listed, MetricKind.IP, exact=True, threads=1)
        else:
            near = self._graph.search(vector, listed)
        cosines = dict(zip(near.keys.tolist(), (1 - near.distances).tolist(), strict=True))
        best = fuse(cosines, self._bm25.search(query))[:count]
        if head := best[:reranked]:
            logits = self._reranker.run([(query, self._texts[at]) for at in head])
            best[:reranked] = (head[at] for at in np.argsort(-logits))
        return best
